import csv
import io
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from tests.servers import MANAGE, environment, eventually, manage, running


@pytest.mark.slow
def test_serve_trains_and_scores_by_itself(tmp_path):
    env = environment(tmp_path)
    yesterday = datetime.now(UTC).date() - timedelta(1)
    (tmp_path / "days.csv").write_text(f"id,date,headache\n1,{yesterday},no\n")
    with running([*MANAGE, "serve"], env, cwd=tmp_path) as url:
        manage(env, "create_clinic", "c")
        manage(env, "import_diaries", tmp_path / "days.csv", "--clinic", "c")

        def trained_risks():
            rows = csv.DictReader(
                io.StringIO(manage(env, "export", "risks", "--clinic", "c").stdout)
            )
            return [row for row in rows if row["model_version"]]

        assert eventually(trained_risks)[0]["model"] == "running_rate"
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])))
    assert not list(tmp_path.glob("celery*"))


def test_the_web_process_loads_neither_the_ml_stack_nor_celery(tmp_path):
    code = "import sys, deploy.wsgi, deploy.urls; print(*sys.modules)"
    env = environment(tmp_path, DJANGO_SETTINGS_MODULE="deploy.settings")
    loaded = set(subprocess.check_output([sys.executable, "-c", code], env=env, text=True).split())
    assert "clinic.patients.chart.views" in loaded
    assert not loaded & {"celery", "numpy", "pandas", "plotly", "sklearn"}
