"""Writes weather.csv beside this file: invented daily readings, the same on every run."""

import csv
import datetime
import math
import random
from pathlib import Path

STATIONS = {"KS-017": 13.0, "OK-204": 16.0, "TX-311": 19.0}  # with their mean temperature in °C
YEAR = 2023


def main() -> None:
    chance = random.Random(7)
    with Path(__file__).with_name("weather.csv").open("w", newline="") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(["station", "year", "month", "day", "mean_temp", "tornado"])
        for station, mean in STATIONS.items():
            for index in range(365):
                date = datetime.date(YEAR, 1, 1) + datetime.timedelta(days=index)
                season = -13 * math.cos(2 * math.pi * (index - 15) / 365)
                temperature = f"{mean + season + 8 * (chance.random() - 0.5):.1f}"
                risk = 0.03 + 0.2 * math.exp(-(((index - 135) / 45) ** 2))  # peaks in May
                tornado = str(chance.random() < risk).lower()
                out.writerow([station, date.year, date.month, date.day, temperature, tornado])


if __name__ == "__main__":
    main()
