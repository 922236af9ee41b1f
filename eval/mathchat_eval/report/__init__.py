"""Reports that say which method is better, how surely, and at what cost."""

from mathchat_eval.report.terminal import print_summary
from mathchat_eval.report.writing import Written, write_report

__all__ = ["Written", "print_summary", "write_report"]
