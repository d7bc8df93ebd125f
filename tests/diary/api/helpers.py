from uuid import uuid4

from tests.diary.accounts.helpers import signed_in


def change(kind, id=None, base=0, **data):
    return {"kind": kind, "base": base, "data": {"id": id or str(uuid4()), **data}}


class Api:
    """One patient's API, as that patient unless another user is given."""

    def __init__(self, patient, user=None):
        self.client = signed_in(user or patient.user)
        self.root = f"/api/v1/patients/{patient.pk}/"

    def send(self, method, path, data=None):
        return getattr(self.client, method)(self.root + path, data, format="json")

    def _ok(self, method, path, data=None):
        response = self.send(method, path, data)
        assert response.status_code in (200, 201), response.content
        return response.json()

    def get(self, path):
        return self._ok("get", path)

    def add(self, path, **data):
        return self._ok("post", path, data)

    def patch(self, path, **data):
        return self._ok("patch", path, data)

    def sync(self, *changes, **batch):
        return self._ok("post", "sync", {"changes": changes, **batch})

    def days(self, field="headache"):
        return {day["date"]: day[field] for day in self.get("days")}
