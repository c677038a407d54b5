"""The images that a ChatGPT message points to, among the files of its export."""

from sideroom.core.domain.events import Json
from sideroom.core.importers.parsing.fields import as_list, as_name, as_object, as_text, is_set
from sideroom.core.importers.parsing.images import stored_image
from sideroom.core.importers.parsing.types import ImportContext


def take(message: Json, context: ImportContext) -> list[Json]:
    """Take those that were shown out of the message. What stays is counted by whoever reads it."""
    content, metadata = as_object(message.get("content")), as_object(message.get("metadata"))
    if not context.files or is_set(metadata.get("is_visually_hidden_from_conversation")):
        return []
    is_users = as_name(as_object(message.get("author")).get("role")) == "user"
    listed = {as_text(as_object(e).get("id")): e for e in as_list(metadata.get("attachments"))}
    images, kept = [], []
    for part in as_list(content.get("parts")):
        file_id = as_text(as_object(part).get("asset_pointer")).rpartition("://")[2]
        image = None
        if (file := context.files.get(file_id)) and (is_users or _was_made(part)):
            name = as_text(as_object(listed.get(file_id)).get("name")) or file.name
            image = stored_image(name, file.read(), context)
        if image:
            images.append(image)
            listed.pop(file_id, None)
        else:
            kept.append(part)
    if images:
        content["parts"], metadata["attachments"] = kept, list(listed.values())
    return images


def _was_made(part: Json) -> bool:
    """A tool's other images, such as a browser's screenshots, were for the model alone."""
    facts = as_object(part.get("metadata"))
    return bool(facts.get("dalle") or facts.get("generation"))
