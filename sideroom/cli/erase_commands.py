"""The command that erases."""

from sideroom.cli.base import CommandGroup, read_text
from sideroom.core.domain.erasures import EraseReport, Erasure
from sideroom.core.domain.errors import SideroomError
from sideroom.wording import erasing as wording


class EraseCommands(CommandGroup):
    async def run_erase(self) -> None:
        erasure = await self._erasure()
        if not self.options.yes:
            found = await self.core.erasing.find(erasure)
            if not found.conversations:
                self._tell(found)
                return
            where = "\n".join([f"This would change {wording.extent(found)}:", *_listed(found)])
            self.confirm(
                f"{where}\nThere is no undo. {wording.LIMITS} Erase?",
                without_terminal=f"{where}\nTo erase it for good, add --yes.",
                declined="Nothing was erased.",
            )
        self._tell(await self.core.erasing.erase(erasure))

    async def _erasure(self) -> Erasure:
        if bool(self.id) != bool(self.options.row):
            raise SideroomError("--in and --row go together. A text is erased everywhere.")
        if self.id:
            return await self.core.erasing.of_row(self.id, self.options.row)
        return self.core.erasing.of_text(read_text(self.options.text))

    def _tell(self, report: EraseReport) -> None:
        lines = [wording.NOT_FOUND]
        if report.conversations:
            lines = [f"Erased from {wording.extent(report)}:", *_listed(report), wording.LIMITS]
        lines += wording.left_over(report)
        if report.retold_in:
            lines.append(f"{wording.retold(report)} See `sideroom summary`.")
        self.output.result(report.to_json(), "\n".join(lines))


def _listed(report: EraseReport) -> list[str]:
    return [f"  {place}" for place in wording.places(report)]
