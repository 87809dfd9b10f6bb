//! Prints the path, line and name of each function, and of each constant and variable of a file or type.
//! A name for an import, for a part of `std` or for `@This()` defines nothing.

const std = @import("std");

pub fn main() !void {
    const memory = std.heap.page_allocator;
    for ((try std.process.argsAlloc(memory))[1..]) |path| {
        const source = try std.fs.cwd().readFileAllocOptions(memory, path, 1 << 26, null, .of(u8), 0);
        const tree = try std.zig.Ast.parse(memory, source, .zig);
        if (tree.errors.len > 0) continue;
        for (0..tree.nodes.len) |node| {
            var two: [2]std.zig.Ast.Node.Index = undefined;
            const container = tree.fullContainerDecl(&two, @enumFromInt(node)) orelse continue;
            for (container.ast.members) |member| {
                const name = nameOf(tree, member) orelse continue;
                std.debug.print("{s}\t{d}\t{s}\n", .{ path, tree.tokenLocation(0, name).line + 1, tree.tokenSlice(name) });
            }
        }
    }
}

fn nameOf(tree: std.zig.Ast, member: std.zig.Ast.Node.Index) ?std.zig.Ast.TokenIndex {
    var one: [1]std.zig.Ast.Node.Index = undefined;
    if (tree.fullFnProto(&one, member)) |function| return function.name_token;
    const variable = tree.fullVarDecl(member) orelse return null;
    if (variable.ast.init_node.unwrap()) |value| {
        const written = tree.getNodeSource(value);
        for ([_][]const u8{ "@import(", "@This(", "std." }) |prefix| {
            if (std.mem.startsWith(u8, written, prefix) and std.mem.indexOfScalar(u8, written[prefix.len..], '(') == null) return null;
        }
    }
    return variable.ast.mut_token + 1;
}
