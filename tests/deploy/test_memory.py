import subprocess
import sys

from tests.servers import environment

# In a process of its own, since `lean` changes the interpreter.
REQUEST = """
import weakref
from wsgiref.util import setup_testing_defaults
from deploy import memory, wsgi

setup_testing_defaults(environ := {"PATH_INFO": "/api/v1/me", "REMOTE_ADDR": "127.0.0.1"})
reply = memory.lean(wsgi.application)(environ, lambda status, headers: print(status))
response = weakref.ref(reply.response)
print(b"".join(reply).decode())
reply.response.rows = [[] for _ in range(memory.FEW_OBJECTS)]
reply.close()
print(response())
"""


def test_a_reply_is_sent_whole_and_then_freed_at_once(tmp_path):
    env = environment(tmp_path, DJANGO_SETTINGS_MODULE="deploy.settings")
    output = subprocess.check_output([sys.executable, "-c", REQUEST], env=env, text=True)
    status, body, left = output.splitlines()
    assert (status, "credentials" in body, left) == ("401 Unauthorized", True, "None")
