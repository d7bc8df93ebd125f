from allauth.mfa.adapter import DefaultMFAAdapter

from diary.encryption import cipher


class MfaAdapter(DefaultMFAAdapter):
    """Encrypts under the secret key, so that a copy of the database makes no codes."""

    def encrypt(self, text: str) -> str:
        return cipher("second_factor").encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        return cipher("second_factor").decrypt(encrypted_text).decode()
