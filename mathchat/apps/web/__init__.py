"""The web page's Solve and Equations tabs. Only the modules named *_tab import Gradio."""
