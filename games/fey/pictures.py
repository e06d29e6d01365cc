"""A badge for each unit type, drawn from its figures, so that an operator's units get one too."""

from html import escape

from games.fey.roster import UnitType

#: The outline of each damage type's emblem, in the middle of a 72 by 72 frame.
EMBLEMS = {
    "blade": "M26 42 46 20M25 33l10 9",
    "pierce": "M26 42 46 20M37 21l9-1v9M26 37v5h5",
    "impact": "M27 42 38 29M33 24l6-6 10 10-6 6z",
    "fire": "M36 18c2 8 9 10 9 16a9 8 0 0 1-18 0c0-5 7-8 9-16z",
    "cold": "M36 19v24M26 25l20 12M46 25 26 37",
    "arcane": "M36 18l3 10 10 3-10 3-3 10-3-10-10-3 10-3z",
}
_COLOURS = {"lawful": "#2f5d9e", "neutral": "#2e7042", "chaotic": "#7d3a2c"}
_SHIELD = "M14 12h44v28c0 14-12 22-22 27-10-5-22-13-22-27z"


def _frame(content: str) -> str:
    size = 'width="72" height="72" viewBox="0 0 72 72"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{content}</svg>'


def _emblem(damage_type: str) -> str:
    stroke = 'stroke="#fff" stroke-width="3" stroke-linecap="round" stroke-linejoin="round"'
    return f'<path d="{EMBLEMS[damage_type]}" fill="none" {stroke}/>'


def of_attack(damage_type: str) -> str:
    return _frame(f'<circle cx="36" cy="31" r="24" fill="#444"/>{_emblem(damage_type)}')


def of_unit(kind: UnitType) -> str:
    """Its alignment's colour, its best attack's emblem, its initials and a pip for each level."""
    best = max(kind.attacks, key=lambda attack: attack.damage * attack.number, default=None)
    initials = "".join(word[0] for word in kind.name.split()[:2] if word[0].isalnum())
    pips = min(kind.level, 5)
    parts = [
        f'<path d="{_SHIELD}" fill="{_COLOURS[kind.alignment]}" stroke="#111" stroke-width="2"/>',
        _emblem(best.damage_type) if best else "",
        '<text x="36" y="57" fill="#fff" font-family="sans-serif" font-size="12" '
        f'font-weight="bold" text-anchor="middle">{escape(initials)}</text>',
        *(
            f'<circle cx="{40 - 4 * pips + 8 * pip}" cy="11" r="3" fill="#f4c430" stroke="#111"/>'
            for pip in range(pips)
        ),
    ]
    return _frame("".join(parts))
