"""What the dashboard's pages share: access checks, the frame, form fields and phrases."""
