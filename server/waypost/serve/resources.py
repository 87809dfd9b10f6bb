"""Offers the workspace's resources over MCP. Each is also a locator, and is read as one."""

from mcp import MCPError, types

from waypost.model.locator import escape
from waypost.serve.host import Context, Host, answered, listed
from waypost.workspace import Workspace

# The protocol's limit on one completion.
_MAX_COMPLETIONS = 100
_MIME_TYPE = "text/plain"


async def list_resources(
    host: Host, context: Context, _: types.PaginatedRequestParams | None
) -> types.ListResourcesResult:
    """List the resources and the members of each family, because some clients read only what is listed."""

    def resources(workspace: Workspace) -> list[types.Resource]:
        return [
            types.Resource(
                uri=resource.uri_of(name),
                name=resource.uri_of(name).removeprefix("waypost://"),
                mime_type=_MIME_TYPE,
                description=None if name else resource.description,
            )
            for resource in workspace.resources.all
            for name in (resource.names(workspace.caller)[:_MAX_COMPLETIONS] if resource.names else [""])
        ]

    return types.ListResourcesResult(resources=await listed(host, context, resources))


async def list_templates(
    host: Host, context: Context, _: types.PaginatedRequestParams | None
) -> types.ListResourceTemplatesResult:
    def templates(workspace: Workspace) -> list[types.ResourceTemplate]:
        return [
            types.ResourceTemplate(
                uri_template=each.uri, name=each.path, description=each.description, mime_type=_MIME_TYPE
            )
            for each in workspace.resources.all
            if each.names
        ]

    return types.ListResourceTemplatesResult(resource_templates=await listed(host, context, templates))


async def read_resource(
    host: Host, context: Context, params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    uri = str(params.uri)
    if not uri.startswith("waypost://"):
        raise MCPError(types.INVALID_PARAMS, "No such resource. Resources begin with waypost://, as waypost://map.")
    text = await answered(host, context, lambda workspace: f"{workspace.read([uri]).text}\n{workspace.caller.footer}")
    return types.ReadResourceResult(
        contents=[types.TextResourceContents(uri=uri, mime_type=_MIME_TYPE, text=text.removesuffix("\n"))]
    )


async def complete(host: Host, context: Context, params: types.CompleteRequestParams) -> types.CompleteResult:
    def names(workspace: Workspace) -> list[str]:
        template, typed = getattr(params.ref, "uri", None), params.argument.value.lower()
        found = [
            escape(name)
            for each in workspace.resources.all
            if each.uri == template and each.names
            for name in each.names(workspace.caller)
            if typed in name.lower()
        ]
        return sorted(found, key=lambda name: not name.lower().startswith(typed))

    values = await listed(host, context, names)
    more = len(values) > _MAX_COMPLETIONS
    return types.CompleteResult(
        completion=types.Completion(values=values[:_MAX_COMPLETIONS], total=len(values), has_more=more)
    )
