"""The visible page around one advert, and the places on it where a short fact may stand."""

import re
from collections.abc import Iterator
from functools import cached_property

from focuscrawl.extract.job.found import Candidate, Found
from focuscrawl.extract.job.head import Head, fold, segments
from focuscrawl.extract.job.labels import label_of
from focuscrawl.extract.job.layout import Layout, Line
from focuscrawl.extract.job.pairs import Pair, split_labelled
from focuscrawl.extract.job.phrases import Prose

MAX_PROSE = 20_000

_CHIP = re.compile(r"\s*[|｜•丨]\s*| [·/—] ")
_UNSPACED_CHIP = re.compile(r"(?<=[\u3400-\u9fff])[ /]+|[ /]+(?=[\u3400-\u9fff])")


class Page:
    def __init__(
        self,
        layout: Layout,
        head: Head,
        pairs: dict[str, list[Pair]],
        found: Found,
        title_line: int | None,
        body: range,
    ) -> None:
        self.layout, self.head, self.pairs, self.found, self.body = layout, head, pairs, found, body
        self.at = body.start if title_line is None else title_line
        self.title = found.text("title")

    @cached_property
    def prose(self) -> Prose:
        lines = self.layout.lines[self.body.start : self.body.stop]
        return Prose("\n".join([line.text for line in lines])[:MAX_PROSE])

    @cached_property
    def chips(self) -> list[str]:
        """The scraps of text around the title."""
        lines, at = self.layout.lines, self.at
        stop = min(max(self.body.start + 1, at + 3), at + 16)
        chips = self.chips_in([*lines[at:stop], *lines[max(0, at - 2) : at]])
        title = fold(self.title)
        return [chip for chip in chips if fold(chip) != title]

    def chips_in(self, lines: list[Line]) -> list[str]:
        chips: dict[str, None] = {}
        for line in lines:
            if line.size >= 200 or line.section:
                continue
            runs = [self.layout.runs[at] for at in line.parts[:30]]
            listed = any(run.endswith(",") or run.startswith(",") for run in runs)
            for text in dict.fromkeys((line.text, *runs) if listed else (*runs, line.text)):
                parts = _CHIP.split(text)
                if not text.isascii() and not re.search("[:：。，]", text):
                    parts += [each for part in parts for each in _UNSPACED_CHIP.split(part)]
                chips.update(dict.fromkeys(part.strip(" /,·-–;") for part in parts))
        return [chip for chip in chips if chip]

    @cached_property
    def title_rests(self) -> list[str]:
        """The title tags, with a bar in place of the job's title."""
        if not self.title:
            return []
        rests = []
        for text in self.head.titles:
            at = text.lower().find(self.title.lower())
            rests.append(text if at < 0 else f"{text[:at]} | {text[at + len(self.title) :]}")
        return rests

    @cached_property
    def title_parts(self) -> list[str]:
        return list(dict.fromkeys(part for rest in self.title_rests for part in segments(rest)))

    def labelled(self, name: str, *ranks: int) -> Iterator[Candidate]:
        """The values under the field's labels of these ranks, or of any; the nearest first."""
        pairs = self.pairs.get(name, ())
        for pair in sorted(pairs, key=lambda p: (p.rank, p.line < self.at - 8, p.line)):
            if ranks and pair.rank not in ranks:
                continue
            source = f'label "{pair.label}"'
            if name in ("date_posted", "valid_through") and (stamp := self.stamp(pair.run)):
                yield Candidate(stamp, source, True)
            if name == "company_url" and pair.run < len(self.layout.owners):
                yield Candidate(self.layout.owners[pair.run].href, source, True)
            yield Candidate(pair.value, source, not pair.rank)

    def named(self, hint: str, reach: int = 60) -> Iterator[Candidate]:
        """The elements whose attributes name the field, nearest to the title first."""
        layout, offers = self.layout, []
        boxes = layout.hinted.get(hint, [])[:40]
        for box in boxes:
            line = layout.line_of[box.start]
            away = line - self.at if line >= self.at else 2 * (self.at - line)
            in_text = reach > 10 and self.at <= line <= self.body.stop + reach // 4
            if (away > reach and not in_text) or layout.size(box) > 250:
                continue
            inner = any(
                b.start >= box.start and b.end <= box.end and 0 < layout.size(b) < layout.size(box)
                for b in boxes
            )
            # An empty element is an icon, and its value follows.
            pieces = layout.pieces(box.start, max(box.end, box.start + 1))
            if box.end == box.start and box.parent and box.parent.end <= box.start:
                holder = box.parent.parent
                if box.parent.start < box.start or not holder or layout.size(holder) > 120:
                    continue
            if hint == "company" and len(pieces) > 1:
                pieces = [piece for piece in pieces if not self.title or self.title not in piece]
            pieces = [p for p in pieces if not label_of(p) or p.lower() in ("remote", "contract")]
            if pieces:
                text = ", ".join(pieces) if hint == "location" else pieces[0]
                if labelled := split_labelled(text):
                    # Its own label outranks its class: "Deadline: ..." in an element named date.
                    field = (label_of(labelled[0][0]) or (hint,))[0]
                    if not field.startswith(hint) and (hint, field) != ("location", "address"):
                        continue
                    text = labelled[0][1]
                offers.append((inner, away, text, box.start))
        for *_, text, run in sorted(offers):
            source = f"element named {hint.replace('_', ' ')}"
            if hint in ("date_posted", "valid_through") and (stamp := self.stamp(run)):
                yield Candidate(stamp, source)
            yield Candidate(text.strip(" /|·,"), source)

    def in_meta(self, name: str) -> Iterator[Candidate]:
        """Chinese boards list a job's facts in the page's description."""
        summary = self.head.meta.get("description", "")
        for label, value in () if summary.isascii() else split_labelled(summary):
            if label_of(label) == (name, 0) and not value.isascii():
                yield Candidate(
                    re.split("[，；。,]", value)[0], f'meta description, label "{label}"'
                )

    def hinted(self, name: str) -> Iterator[Candidate]:
        yield Candidate(self.found.hints.get(name), "list row")

    def stamp(self, run: int) -> str | None:
        """The `datetime` of the <time> that a run is in."""
        if run < len(self.layout.owners):
            for box in self.layout.owners[run].ancestors(2):
                if box.tag == "time":
                    return box.node.attributes.get("datetime")
        return None
