import atexit
import os
import shutil
import tempfile

# Tests must never reach a service that the shell is set up for.
for name in list(os.environ):
    if name.startswith("CEPHALOG_") or name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"):
        del os.environ[name]
os.environ["CEPHALOG_DATA_DIR"] = tempfile.mkdtemp(prefix="cephalog-tests-")
atexit.register(shutil.rmtree, os.environ["CEPHALOG_DATA_DIR"])
if os.environ.get("TEST_POSTGRES_URL"):  # See daemons.py.
    os.environ["DATABASE_URL"] = os.environ["TEST_POSTGRES_URL"]

from deploy.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
REQUESTS_PER_MINUTE = 0  # Every test starts in the same minute.
SESSION_COOKIE_AGE = STAFF_IDLE_SECONDS = 10**8  # Tests move the clock by weeks.
WHITENOISE_AUTOREFRESH = True  # Skips indexing the static files for every test client.
