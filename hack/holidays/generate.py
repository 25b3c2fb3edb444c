"""Writes the table of internal/engine/holidays from vacanza/holidays, and the checksums that its tests compare it with."""

import inspect
import json
import unicodedata
import warnings
import zipfile
import zlib
from collections import defaultdict
from datetime import date, timedelta
from importlib.metadata import distribution
from pathlib import Path

import holidays

YEARS = range(2025, 2051)
HERE = Path(__file__).parent
PACKAGE = HERE / "../../internal/engine/holidays"
# Sweden's law calls every Sunday a holiday, and three countries leave their estimates unmarked unless asked.
OPTIONS = {"include_sundays": False, "islamic_show_estimated": True}

lines = (HERE / "other-names.tsv").read_text(encoding="utf-8").splitlines()
OTHER_NAMES = [line.split("\t") for line in lines if not line.startswith("#")]


def load(country, subdivision, language):
    entity = type(getattr(holidays, country)())
    options = {name: value for name, value in OPTIONS.items() if name in inspect.signature(entity).parameters}
    years = [year for year in YEARS if entity.start_year <= year <= entity.end_year]
    return entity(subdiv=subdivision, years=years, language=language or entity.default_language, **options)


def code_of(country, subdivision):
    """A subdivision without an ISO code, such as a city, has its name in its place."""
    if not subdivision:
        return country
    plain = unicodedata.normalize("NFKD", subdivision).encode("ascii", "ignore").decode()
    return f"{country}-{plain.upper().replace(' ', '-')}"


def days_of(years):
    first, last = date(min(years), 1, 1), date(max(years), 12, 31)
    return [first + timedelta(days) for days in range((last - first).days + 1)]


def marked(name, day, english):
    """The library may leave unmarked a day that follows from an estimated one."""
    estimate = name.removesuffix(" (observed)") + " (estimated)"
    nearby = (day + timedelta(days) for days in range(-7, 8))
    if any(estimate in english.get_list(other) for other in nearby if other.year in english.years):
        return name.replace("(observed)", "(observed, estimated)") if name.endswith("(observed)") else estimate
    return name


def named_dates(country, english, local):
    """Returns the dates of each holiday, by its names."""
    # Each language sorts the names of a day by itself, so only a day with one holiday shows which names belong together.
    translations = defaultdict(set)
    for day in english:
        if len(english.get_list(day)) == 1:
            translations[english[day]].update(local.get_list(day))
    dates = defaultdict(list)
    for day in sorted(english):
        for name in english.get_list(day):
            local_names = [other for other in local.get_list(day) if other in translations[name]]
            if not local_names:
                taken = set().union(*(translations[other] for other in english.get_list(day)))
                local_names = [other for other in local.get_list(day) if other not in taken]
            others = [other for where, of, other in OTHER_NAMES if where == country and of in (name, name.split(" (")[0])]
            shown = " / ".join([marked(name, day, english), *(other for other in local_names if other != name)])
            dates[shown, *others].append(day.isoformat())
    return dates


def last_complete_year(english):
    """A yearly holiday that stops in the 2030s or later has outrun the library's dates for its calendar, as the Hindu ones do."""
    years = defaultdict(set)
    for day in english:
        for name in english.get_list(day):
            years[name.split(" (")[0]].add(day.year)
    ends = (max(of) for of in years.values() if all(max(of) - back in of for back in range(5)))
    # A holiday near New Year may skip the last year.
    return min((end for end in ends if 2030 <= end < max(english.years) - 1), default=max(english.years))


def working_week(english):
    """Returns the weekend, with Sunday as 0, and the days of it on which people work."""
    days = days_of(english.years)
    weekend = {day.isoweekday() % 7 for day in days if english.is_weekend(day)}
    assert all(english.is_weekend(day) == (day.isoweekday() % 7 in weekend) for day in days), f"the weekend of {english} changes"
    worked = [day.isoformat() for day in days if english.is_weekend(day) and english.is_working_day(day)]
    return {"weekend": sorted(weekend), "weekendWorkdays": worked}


def checksum(days):
    return f"{zlib.crc32(' '.join(day.isoformat() for day in sorted(days)).encode()):08x}"


def read_country(country, subdivisions):
    """Returns a country's file in the table, and a line of checksums for it and for each subdivision."""
    regions, shared, checksums = {}, defaultdict(list), []
    for subdivision in [None, *subdivisions]:
        code, english = code_of(country, subdivision), load(country, subdivision, "en_US")
        regions[code] = working_week(english) | {"lastCompleteYear": last_complete_year(english)}
        for names, dates in named_dates(country, english, load(country, subdivision, None)).items():
            shared[names, tuple(dates)].append(code)
        working = filter(english.is_working_day, days_of(english.years))
        checksums.append(f"{code} {min(english.years)} {max(english.years)} {checksum(english)} {checksum(working)}\n")
    return {
        "firstYear": min(english.years),
        "lastYear": max(english.years),
        "regions": regions,
        "holidays": [{"names": names, "regions": codes, "dates": dates} for (names, dates), codes in sorted(shared.items())],
    }, checksums


def main():
    warnings.filterwarnings("ignore", "Requested Holidays are available only")
    countries = holidays.list_supported_countries(include_aliases=False) | {"ECB": []}
    licence = distribution("holidays").read_text("licenses/LICENSE")
    files = {"LICENSE": f"The days in this table are from vacanza/holidays {holidays.__version__}.\n\n{licence}"}
    checksums = [f"# From vacanza/holidays {holidays.__version__}: a code, its years, and the CRC-32 of its holidays and of its working days.\n"]
    for country, subdivisions in sorted(countries.items()):
        content, lines = read_country(country, subdivisions)
        files[f"{country}.json"] = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
        checksums += lines
    with zipfile.ZipFile(PACKAGE / "table.zip", "w") as table:
        for name, text in files.items():
            table.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 9)  # a ZipInfo has a fixed date
    (PACKAGE / "testdata/checksums.txt").write_text("".join(checksums))


main()
