"""The OpenAPI document: FastAPI's, with what it cannot see in the routes' signatures."""

from typing import Any

from fastapi import FastAPI

DESCRIPTION = """Where to go next, and plans for whole days.

The operator sends `Authorization: Bearer KEY`, and may name any visitor. A token, or the cookie that `session` sets,
acts as one visitor. With neither, lists and plans are for someone without a history.
Every failure is `{"error": "the cause and the mend"}`."""


def document(app: FastAPI, guides: list[str]) -> dict[str, Any]:
    if app.openapi_schema:
        return app.openapi_schema
    schema = FastAPI.openapi(app)
    bearer = {"type": "http", "scheme": "bearer", "description": "The operator's key, or a visitor's token."}
    schema["components"]["securitySchemes"] = {"bearer": bearer}
    schema["security"] = [{"bearer": []}, {}]
    point = {"lat": {"type": "number"}, "lon": {"type": "number"}, "name": {"type": ["string", "null"]}}
    schema["components"]["schemas"]["Point"] = {"type": "object", "properties": point}  # a tuple, written by its names
    guide = {"name": "guide", "in": "path", "required": True, "schema": {"type": "string", "enum": guides}}
    for path, operations in schema["paths"].items():
        for operation in operations.values() if "{guide}" in path else ():
            operation["parameters"] = [guide, *(p for p in operation.get("parameters", []) if p["name"] != "guide")]
    return schema
