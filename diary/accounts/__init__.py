"""Who someone is and what they may see: joining, sign-in, devices, consent and the audit trail."""
