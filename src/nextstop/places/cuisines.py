"""Cuisines and diets that a category names, and which cuisines are at home in which country."""

import re

from nextstop.core.attributes import DIETS

_AT_HOME = """
    AF afghan|AL albanian balkan|AM armenian|AR argentin* empanada steak*|AT austrian heuriger schnitzel|AU australian
    |BA bosnian balkan|BD bangladeshi|BE belgian friture|BG bulgarian balkan|BO bolivian
    |BR brazilian churrasc* barbecue|CA canadian poutine|CH swiss fondue raclette|CL chilean
    |CN chinese cantonese sichuan szechuan dim_sum hot_pot dumpling*|CO colombian|CU cuban caribbean|CY greek cypriot
    |CZ czech|DE german bavarian|DK danish nordic scandinavian|EE estonian|EG egyptian arab*
    |ES spanish tapas basque catalan galician paella|ET ethiopian|FI finnish nordic scandinavian lappish
    |FR french crepe brasserie provencal alsatian|GB british english scottish welsh fish_and_chips|GE georgian|GR greek
    |HK cantonese chinese dim_sum|HR croatian balkan|HU hungarian|ID indonesian balinese|IE irish
    |IL israeli middle_eastern|IN indian|IR persian iranian|IS icelandic nordic|IT italian pizza pasta sicilian tuscan
    |JM jamaican caribbean|JO jordanian arab* middle_eastern|JP japanese sushi ramen soba udon tempura|KE kenyan african
    |KH cambodian khmer|KR korean|LA lao laotian|LB lebanese|LI swiss austrian|LK sri_lankan|LT lithuanian
    |LU luxembourgish french|LV latvian|MA moroccan|MC monegasque french provencal mediterranean|MM burmese|MT maltese
    |MX mexican taco*|MY malaysian|NL dutch pancake|NO norwegian nordic scandinavian|NP nepalese himalayan
    |NZ new_zealand|PE peruvian|PH filipino|PK pakistani|PL polish|PR puerto_rican caribbean
    |PT portuguese|RO romanian
    |RS serbian balkan|RU russian
    |SE swedish nordic scandinavian|SG singaporean|SI slovenian|SK slovak|SM italian|SN senegalese african
    |TH thai|TN tunisian|TR turkish kebab|TW taiwanese|UA ukrainian
    |US american diner southern cajun tex-mex barbecue steak*|UY uruguayan|VA italian|VE venezuelan|VN vietnamese
    |ZA south_african
"""
_BY_COUNTRY = {country: words for country, *words in map(str.split, _AT_HOME.split("|"))}
_ANYWHERE_AT_HOME = ["regional", "local", "traditional"]
_ABROAD = ["asian", "european", "latin_american", "seafood", "burger*", "international", "hawaiian"]


def _finder(words: list[str]) -> re.Pattern[str]:
    longest_first = sorted(set(words), key=lambda word: (-len(word), word))
    return re.compile(rf"\b(?:{'|'.join(longest_first)})\b".replace("_", " ").replace("*", r"\w*"))


_ANY = _finder([*_ABROAD, *(word for words in _BY_COUNTRY.values() for word in words)])


def cuisines_in(category: str) -> str | None:
    """Joined with commas: "Thai Restaurant" gives "thai"."""
    return ", ".join(dict.fromkeys(_ANY.findall(category[:1000].lower().replace("_", " ")))) or None


def diets_in(category: str) -> str | None:
    """Of "Vegetarian / Vegan Restaurant", only the first is sure."""
    words = re.sub(
        r"\W+",
        "_",
        re.sub(r"(vegetarian) (?:/|or|and) vegan|vegan (?:/|or|and) (vegetarian)", r"\1\2", category[:1000].lower()),
    )
    words += "_vegetarian" * ("vegan" in words)
    return ", ".join(diet for diet in DIETS if diet in words) or None


def local_cuisines(country: str | None) -> re.Pattern[str]:
    """Matches the cuisines that are at home in a country, given by its ISO code."""
    return _finder([*_ANYWHERE_AT_HOME, *_BY_COUNTRY.get(country or "", [])])
