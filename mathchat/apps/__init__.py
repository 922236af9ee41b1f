"""Ways to use MathChat on one problem: the Python API, the web page and the MCP server."""
