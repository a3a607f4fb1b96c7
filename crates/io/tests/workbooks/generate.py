"""Writes typed.xlsx, whose cells have the types and formats that a spreadsheet gives them."""

from datetime import date, time
from pathlib import Path

from openpyxl import Workbook

book = Workbook()
sheet = book.active
sheet.append(["c", "e", "date", "time", "swapped"])
sheet.append([7, "a", date(2026, 2, 14), time(0, 0), "14/02/2026"])
sheet.append([7, "b", date(2026, 2, 3), time(9, 30), date(2026, 3, 2)])
sheet.append([7, "c", date(2026, 2, 3), time(19, 0), "13/02/2026"])
for cell in sheet["A"][1:]:
    cell.number_format = "00000"
sheet = book.create_sheet("Formulas")
for row in [["id", "m1", "m2"], [1, "a", "=B2"], [2, "b", "=B3"]]:
    sheet.append(row)
book.save(Path(__file__).with_name("typed.xlsx"))
