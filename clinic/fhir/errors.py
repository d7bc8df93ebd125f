from clinic.fhir.codes import Json

MEDIA_TYPE = "application/fhir+json"
_ISSUES = {
    401: "login",
    403: "forbidden",
    404: "not-found",
    405: "not-supported",
    406: "not-supported",
    413: "too-long",
    429: "throttled",
    500: "exception",
    503: "transient",
}


class RequestError(Exception):
    """A refused request, which is answered with an OperationOutcome."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status

    def outcome(self) -> Json:
        code = _ISSUES.get(self.status, "invalid")
        issue = {"severity": "error", "code": code, "diagnostics": str(self)}
        return {"resourceType": "OperationOutcome", "issue": [issue]}
