"""Opens the list behind a header's count of relays, notices or held items."""

from collections.abc import Iterable
from functools import partial

from sideroom.core.domain.events import Role
from sideroom.tui.input.actions import Action, Handler
from sideroom.tui.screens.conversation.controller import Controller
from sideroom.wording.translation import tr

PAGE_ENTRIES = 100


class ListingController(Controller):
    def handlers(self) -> Iterable[Handler]:
        here = self.here
        relays = partial(
            self._list_landed, "relay", tr("Relays received: {relays:,}", relays=here.relays)
        )
        notices = partial(
            self._list_landed, "system", tr("Notices: {notices:,}", notices=here.notices)
        )
        yield Handler(Action.RELAYS, relays, here.relays > 0)
        yield Handler(Action.NOTICES, notices, here.notices > 0)
        yield Handler(Action.HELD, self._list_held, here.held > 0)
        yield Handler(Action.RELAYED, self._list_sent, here.relayed > 0 or here.is_branch)

    async def _list_landed(self, role: Role, title: str) -> None:
        from sideroom.tui.screens.deliveries import DeliveryList

        read = partial(self.core.rooms.landed, self.here.id, role, limit=PAGE_ENTRIES)
        await self.view.ask(DeliveryList(title, await read(), read))

    async def _list_held(self) -> None:
        from sideroom.tui.screens.deliveries import DeliveryList

        found = await self.core.rooms.held(self.here.id)
        title = tr("Held until the broadcast ends: {count:,}", count=len(found))
        if not self.here.on_air:
            title = tr("Held until the reply ends: {count:,}", count=len(found))
        await self.view.ask(DeliveryList(title, found))

    async def _list_sent(self) -> None:
        from sideroom.tui.screens.deliveries import DeliveryList

        found = await self.core.branches.relays_sent(self.here.id)
        await self.view.ask(
            DeliveryList(tr("Relays sent: {count:,}", count=len(found)), found[::-1], is_sent=True)
        )
