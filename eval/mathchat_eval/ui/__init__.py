"""The web page: its tabs, its visitors and its server. Only tabs and server import Gradio."""
