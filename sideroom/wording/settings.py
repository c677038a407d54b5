"""Words for the values of a conversation's settings. Commands and files keep the English."""

from sideroom.wording.translation import tr


def effort_name(effort: str) -> str:
    names = {
        "": tr("default"),
        "none": tr("none", context="effort"),
        "minimal": tr("minimal"),
        "low": tr("low"),
        "medium": tr("medium"),
        "high": tr("high"),
        "xhigh": tr("xhigh"),
        "max": tr("max"),
    }
    return names.get(effort, effort)


def recall_name(mode: str) -> str:
    return {"everywhere": tr("everywhere"), "off": tr("off")}.get(mode, mode)
