from deploy.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.service.stock"
REQUESTS_PER_MINUTE = 10**7  # Still counted, so that its cost is measured.
