"""The REST API and its schema."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "diary.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["diary.api.json.Parser"],
    "DEFAULT_RENDERER_CLASSES": ["diary.api.json.Renderer"],
    "DEFAULT_SCHEMA_CLASS": "diary.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,  # The schema says it better than OPTIONS would.
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Cephalog API",
    "DESCRIPTION": "A patient's headache record. Get a token from `POST /api/v1/token`.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": r"/api/v1(/patients/\{patient_id\}(?=/))?",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": ["diary.api.schema.finish_shapes"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"docExpansion": "list", "validatorUrl": None},
}
