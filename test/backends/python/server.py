"""An MCP server on the official SDK. Each tool returns the JSON that it is given."""

import json
from typing import Any, cast

from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import EmbeddedResource, TextResourceContents

Row = dict[str, Any]

server = MCPServer("shapes", log_level="CRITICAL")


@server.tool()
def untyped(value: str) -> Any:  # noqa: ANN401
    """The SDK treats Any as no annotation, and sends no structured result."""
    return json.loads(value)


@server.tool()
def typed_list(value: str) -> list[Row]:
    return cast(list[Row], json.loads(value))


@server.tool()
def typed_optional(value: str) -> Row | None:
    return cast(Row | None, json.loads(value))


@server.tool()
def typed_object(value: str) -> Row:
    return cast(Row, json.loads(value))


@server.tool()
def typed_text(value: str) -> str:
    return value


@server.tool(structured_output=False)
def with_image(value: str) -> list[object]:
    return [json.loads(value), Image(data=b"pixels", format="png")]


@server.tool(structured_output=False)
def with_resource(value: str) -> list[object]:
    contents = TextResourceContents(uri="rows://b", text='{"id": "b"}')
    return [json.loads(value), EmbeddedResource(type="resource", resource=contents)]


@server.tool()
def refuses(value: str) -> Row:
    raise ToolError(value)


if __name__ == "__main__":
    server.run()
