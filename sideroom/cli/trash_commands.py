"""The command that deletes for good: one conversation, or the whole trash."""

from sideroom.cli.base import CommandGroup
from sideroom.core.domain.errors import SideroomError
from sideroom.wording.removals import copies_left, named, purge_warning


class TrashCommands(CommandGroup):
    async def run_purge(self) -> None:
        conversations = self.core.conversations
        if bool(self.id) == self.options.trash:
            raise SideroomError("Name one conversation to purge, or give --trash.")
        if self.id:
            going = [await conversations.describe(self.id)]
        elif not (going := await conversations.listing(["discarded"])):
            self.output.tell("The trash is empty.")
            return
        ids = [each.id for each in going]
        copies = await conversations.copies(*ids)
        left, their = copies_left(copies), "its" if len(going) == 1 else "their"
        kept = f" Copies of {their} text stay in {', '.join(left)}." if left else ""
        if not self.options.yes:
            self.confirm(
                f"{purge_warning(going, copies)}\nDelete for good?",
                without_terminal=f"To delete {named(going)} for good, add --yes.{kept}",
                declined="Nothing was purged.",
            )
        await conversations.purge(*ids)
        purged = {"id": self.id} if self.id else {"ids": ids}
        self.output.result(purged | copies._asdict(), f"Purged {named(going)}.{kept}")
