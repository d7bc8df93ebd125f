import os

from platformdirs import user_data_dir

if not os.environ.get("CEPHALOG_DATA_DIR"):
    os.environ["CEPHALOG_DATA_DIR"] = user_data_dir("cephalog-demo")
# The demo stays on this machine, whatever the shell has set for a real service.
os.environ.pop("EMAIL_URL", None)
os.environ.pop("CEPHALOG_OIDC_ISSUER", None)
os.environ.pop("CEPHALOG_BACKUP_DIR", None)
if not os.environ.get("CEPHALOG_URL", "").startswith("http://127.0.0.1:"):
    os.environ.pop("CEPHALOG_URL", None)

from deploy.settings import *  # noqa: F403

BACKS_UP_BY_ITSELF = False
ROOT_URLCONF = "deploy.demo.urls"
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "/"
SESSION_COOKIE_NAME = "demo_session"  # Cookies ignore ports, and a real service may be beside it.
