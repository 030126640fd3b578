from .report import rates_table as rates_table, style_report as style_report
from .tables import (
    accurate_parser_table as accurate_parser_table,
    detection_table as detection_table,
    restyling_table as restyling_table,
    search_speed_table as search_speed_table,
    search_table as search_table,
)
