from deploy.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.stock"
LOGGING = {"version": 1, "disable_existing_loggers": False}
REQUESTS_PER_MINUTE = 10**7  # Still counted, so that its cost is measured.
