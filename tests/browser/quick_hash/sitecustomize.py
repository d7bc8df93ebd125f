"""Makes the demo hash passwords quickly, since nearly every browser test adds a patient."""

from django.conf import global_settings

global_settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
