"""The least that a server on memviz's MCP SDK can be."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("empty", log_level="WARNING")


@server.tool()
def ping() -> str:
    return "pong"


if __name__ == "__main__":
    server.run("stdio")
