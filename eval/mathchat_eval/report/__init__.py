"""Reports that say which entry is best, how surely, and at what cost.

`analysis/` reads, scores and tests the runs. `sections/` say what was found, and `outline` puts
them in order, as a `document`. `render/` makes files of that, which `writing` puts on disk, and
`terminal` prints its first screen.
"""

from mathchat_eval.report.terminal import print_summary
from mathchat_eval.report.writing import Report, Written, read_report, write_report

__all__ = ["Report", "Written", "print_summary", "read_report", "write_report"]
