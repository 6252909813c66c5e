"""Studies of strategy and balance. docs/studies.md explains them."""

from romme_lab.reports.files import write_csv, write_html
from romme_lab.studies.plan import STUDIES
from romme_lab.studies.running import study

__all__ = ["STUDIES", "study", "write_csv", "write_html"]
