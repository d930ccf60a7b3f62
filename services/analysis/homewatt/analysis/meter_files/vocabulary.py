"""All that the reader knows of vendors and languages, as data.

Patterns match whole words of a label that `labels.words` has put in lower case, without accents or
punctuation. In each table the first match wins.
"""

# Not electric energy. Matched before any role.
SET_ASIDE = {
    "a cost": r"cost\w*|price\w*|charges|credit|amount due|spend|usd|eur|euros?|gbp|aud|cad|chf|dkk"
    r"|sek|nok|pence|cents?|dollars?|\w*kosten|\w*preis|prijs|bedrag|betrag|prix|cout|montant"
    r"|precio|coste|importe|costo|\w*pris|kostnad|hinta|cena|currency|vat|tax|unit rate|per kwh"
    r"|standing charge|savings?",
    "reactive or apparent power": r"k?varh?|k?vah?|reactive|reaktiv\w*|reactiva|blind\w*|apparent"
    r"|react|aprt|fund act",
    "a voltage or current": r"volts?|voltage|leg\d ?v|amps?|amperes?|current a|spannung|tension"
    r"|frequency|hz|power factor|pf|cos phi",
    "weather": r"temp|temperat\w*|humidity|weather|degree days|[hc]dd|irradiance|wind speed",
    "a share": r"percent\w*|soc|state of charge|remaining|autarkie|independence",
    "emissions": r"co2\w*|carbon|emissions?",
    "self-consumption": r"self consum\w*|self use|eigenverbrauch|direktverbrauch|autocons\w*"
    r"|direct consumption|consumed directly|eigendeckung",
    "worked out from the others": r"calculated (total|consumed|solar|grid|battery|untracked)",
    "not a reading": r"forecast|predicted|budget|neighbou?rs?|similar homes|last year"
    r"|previous( \w+)?|prior|multiplier|factor|faktor|quality|qualita\w*|status|flags?|count"
    r"|index col|unnamed \d+|row|days|number of \w+|weekday|latitude|longitude|version",
}
FUELS = {
    "gas": r"(natural )?gas|gaz|erdgas|gas(verbrauch|verbruik|zahler|meter)|therms?|thm|ccf|mcf",
    "water": r"water|wasser|eau|agua|gallons?|gal|lit(er|re)s?",
    "gas or water": r"m3|ft3|cubic \w+|hcf",
    "district heat": r"fernwarme|district heat\w*|stadsverwarming|gj|mj",
}
# With these, "gas" or "water" names an appliance that draws electricity.
APPLIANCE_WORDS = r"heater|heating|pump|dryer|furnace|range|stove|oven|boiler|hot|softener|chauffe"

# `usage` and `generation` are settled by the other columns: see roles.py.
ROLES = {
    "net": r"net(?! (import|export|consumed|generat|product))|netto|saldo",
    "battery": r"batter(y|ie|ia|ij)\w*(?! charger)|powerwall|\w*speicher|akku",
    "export": r"export\w*|to (the )?grid|feed ?in|fed in|returned|return|ret|received"
    r"|surplus\w*"
    r"|reverse|sold|sent|outflow|excess|\w*einspeis\w*|eingespeist\w*|uberschuss\w*|rucklieferung"
    r"|terug\w*|injecti\w*|inject\w*|inyec\w*|inje[ct]ao|vertid\w*|excedent\w*|immess\w*|immissione"
    r"|eksport\w*|oddan\w*|myynti|dodavka|obis export",
    "import": r"import\w*|from (the )?grid|grid (consumption|usage|use)|delivered|purchased|bought"
    r"|forward|inflow|controlled ?load|act(ive)? energy|mains? ?[abc123]"
    r"|\w*bezug|bezogen\w*"
    r"|(ge)?lever(ing|d)\w*|afname|soutir\w*|prelev\w*|prelievo|pobran\w*|pobor|odber|obis import",
    "solar": r"solar\w*|pv|photovolta\w*|fotovolta\w*|inverter|yield|\w*ertrag|zonnepanelen"
    r"|opwek\w*|opbrengst|solaire|produced|produ[ck]\w*|produzione|tuotanto",
    "generation": r"generat(ion|ed)|generacion|gen|\w*erzeugung",
    "consumption": r"(total |house |home |site )?load(?! profile)|aggregate"
    r"|hausverbrauch",
    "grid": r"grid|mains?|utility|netz|smart ?meter|slimme meter",
    "usage": r"\w*usage|used?|consum\w*|\w*verbrauch|\w*verbruik|consommation|conso|\w*forbru[gk]"
    r"|\w*forbrukning|kulutus|zuzycie|spotreba|fogyasztas",
}
# A monitor's name for everything that the home uses; on a utility's file it is a total of parts.
HOME = {"home", "house", "household", "site", "whole", "building"}
TOTAL_USAGE = r"total (usage|use|consumption)|gesamtverbrauch"

PARTS = {
    "extra": r"controlled ?load\w*|(solar|pv|generation|inverter) ?[2-9]",
    "phase": r"(phase|fase|leg|mains?|line) ?[abc123]|l[123]|[abc]$|^[abc]",
    "tier": r"(tier|step|block) ?\d",
    "overnight plan": r"ulo",
    "period": r"(off|on|mid|part|super off)? ?peak|shoulder|tou|t[1-4]|p[1-6]|f[123]|ht|nt|hp|hc"
    r"|(tariff?|tarief|rate|register) ?\d|(?<!per )day|night"
    r"|dag|nacht|dal|normaal|laag|hoog|low|high"
    r"|hochtarif|niedertarif|heures (pleines|creuses)|punta|llano|valle|general\w*|anytime",
}
UNITS = {
    "kWh": r"k ?w ?h|kw ?hrs?|k(ilo)? ?watt ?hours?|kwhs|kilowattstunden?",
    "MWh": r"m ?wh",
    "Wh": r"wh|w h|watt ?hours?|watt ?hrs?",
    "kW": r"k ?w|k(ilo)? ?watts?",
    "W": r"w|watts?|wattage",
}
COUNTER = (
    r"cumul\w*|counter|register|meter read\w*|odometer|lifetime|\w*stand|standen|index|today"
    r"|running total|lettura|lectura|kumul\w*"
)
# Words that say nothing of what was measured.
FILLER = (
    r"values?|wert|\w*messwert|waarde|valeur|valor|valore|varde|verdi|amount|quantity|qty|menge"
    r"|maengde|mangde|maara|hh|half|hour|day|measured|gemessen\w*|volume?n?|energ\w*|electric\w*|elec|strom|power|leistung|puissance|vermogen"
    r"|demand|read(ing)?s?|meter(ed)?|state|sensor|data|interval|total|sum|avg|average|mean|real"
    r"|active|actual|estimated|hourly|daily|monthly|profile|column|in|of|the|per|en|de|min|\d+"
)
EXTREME = r"max|maximum|minimum|min(?= power| demand| act)|peak (demand|power)"

TIME = (
    r"\w*date\w*|\w*time\w*|\w*stamp|ts|dt|day|month|period\w*|interval\w*|start\w*|end\w*|from|to"
    r"|when|hours?|\w*datum\w*|\w*zeit\w*|tag|von|bis|beginn?|tijd\w*|van|tot|horodat\w*|jour"
    r"|heure|debut|fin|fecha\w*|hora|data|ora|giorno|dato|tid\w*|fra|til|\w*aika\w*|czas|godzina"
    r"|local ?(15 ?min|minute|hour)|last (changed|updated)|unix|epoch|utc"
)
END = (
    r"end|ending|ends|ende\w*|endtime|enddat\w*|endzeit\w*|to|until|stop|bis|tot|eind\w*|fin|hasta"
    r"|fine|til|till|slut\w*|he"
)
START = r"start\w*|from|begin\w*|von|ab|van|debut|desde|inicio|inizio|fra|fran"
DECOY_TIME = r"revision|revised|created|exported|download\w*|modified|bill(ing)?|due|last reset"
DURATION = r"duration|dauer|duur|duree|pas|interval (length|minutes)|resolu\w*|length|minutes"
ORDINAL = (
    r"hour( ending| beginning| of day)?|hr|he|hora|ora|heure|stunde|uur|godzina|time"
    r"|(settlement |trading )?period|interval( number| no)?"
)
CALENDAR = {
    "year": r"year|jahr|jaar|annee|ano|anno",
    "month": r"month|monat|maand|mois|mes|mese",
    "day": r"day|tag|dag|jour|dia|giorno",
    "minute": r"minute|min",
}
ZONE = r"(time ?)?zone|tz|(utc )?offset|zeitzone"
METER = (
    r"meter( (id|no|nr|number|serial( number)?|name))?|serial( number)?|mprn|mpan|nmi|esi ?id|ean"
    r"( code)?|cups|pod|prm|icp|dataid|(site|home|house|household|service( point)?|premise) id"
    r"|zahlpunkt\w*|zahlernummer|malepunkt( id)?|metering point( id)?|service agreement"
)
IDENTITY = (
    r"account\w*|acct|customer|address|adresse?|street|city|zip|post ?code|phone|email|kunde\w*"
    r"|klant\w*|contract|vertrag\w*|id|uuid|number|no|nr|notes?|comments?|remarks?|make|model"
    r"|location|identifiant|tunnus"
)
# Columns whose cells name a circuit or sensor, the best first.
NAMING = (
    r"(device |circuit |appliance |channel |sensor |friendly )?name",
    r"entity( id)?|statistic id",
    r"circuit|appliance|device|sensor|channel|series|variable|measurement",
)
# In a title with these, "export" is about the file and not about energy.
FILE_EXPORT = r"csv|excel|xlsx|data|file|report|history|usage|title|date|on|at|by|sheet\d*|\d{4}"
TOTAL_ROW = r"\w*totals?|totaal|totale|sum|summe|gesamt\w*|average|mean|mittel\w*|max\w*|min\w*"
MISSING = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "no ct"}

# Cells that are codes, by the words that they stand for.
_THEN_UNIT = r"(?=(\W*k?Wh?\W*)?$)"
CODES = {
    r"(1-\d:)?\b1\.(8|9|29)\.0\b|^(A\+|(Profil )?\+A|E1|DEL)" + _THEN_UNIT: "obis import",
    r"(1-\d:)?\b2\.(8|9|29)\.0\b|^(A-|(Profil )?-A|B1|REC)" + _THEN_UNIT: "obis export",
    r"(1-\d:)?\b1\.8\.[1-4](?![.\d])": "obis import t1",
    r"(1-\d:)?\b2\.8\.[1-4](?![.\d])": "obis export t1",
    r"^E[2-9]" + _THEN_UNIT: "controlled load",
    r"^[QK][1-9]$": "reactive",
    r"(?i)^AE_kWh": "consumption kwh",
    r"(?i)^AS_kWh": "export kwh",
}
# A time column's header that gives away a layout: its unit, and whether circuits are all the load.
POWER_LAYOUTS = r"local ?(15 ?min|minute)"
# Time columns that mark the end of an interval without saying so (Enedis).
END_STAMPED = r"horodate"

MONTHS = (
    "jan|ene|gen|sty|tammi",
    "feb|fev|lut|helmi",
    "mar|mrz|mrt|maa|mae",
    "apr|avr|abr|kwi",
    "may|mai|mei|mag|maj",
    "jun|juin|giu|cze",
    "jul|juil|lug|lip",
    "aug|aou|ago|sie",
    "sep|set|wrz",
    "oct|okt|ott|out|paz",
    "nov|lis",
    "dec|dez|dic|des|gru",
)
ZONE_HOURS = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "wet": 0,
    "bst": 1,
    "west": 1,
    "cet": 1,
    "mez": 1,
    "cest": 2,
    "mesz": 2,
    "eet": 2,
    "eest": 3,
    "awst": 8,
    "acst": 9.5,
    "aest": 10,
    "acdt": 10.5,
    "aedt": 11,
    "nzst": 12,
    "nzdt": 13,
    "adt": -3,
    "ast": -4,
    "edt": -4,
    "est": -5,
    "cdt": -5,
    "cst": -6,
    "mdt": -6,
    "mst": -7,
    "pdt": -7,
    "pst": -8,
    "akdt": -8,
    "akst": -9,
    "hst": -10,
}
