"""The end of a match."""


def match_leaders(options: dict, sheet: list[list[int]]) -> list[int]:
    """Who leads a match that ends with these rounds, before any tie-break. Empty if it goes on."""
    sign = -1 if options["scoring"] in ("penalty", "ass_anlegen") else 1
    target, totals, has_reached = options["match_target"], [0] * len(sheet[0]), False
    for scores in sheet:
        totals = [total + score for total, score in zip(totals, scores, strict=True)]
        has_reached |= target is not None and any(sign * total >= target for total in totals)
    leaders = [player for player, total in enumerate(totals) if total == max(totals)]
    is_over = len(sheet) == options["match_rounds"] or (has_reached and len(leaders) == 1)
    return leaders if is_over else []
