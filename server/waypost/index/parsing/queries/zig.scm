;; grammar: tree_sitter_zig.language
;; files: .zig
;; self: self Self
;; traits: implicit-self
;; rescue: function (?:(?:pub|export|extern|inline|noinline) )*fn (\w+)
;; rescue: struct (?:pub )?const (\w+) = (?:extern |packed )?(?:struct|union|enum|opaque)\b

(comment) @doc

(function_declaration name: (_) @name) @def.function
(variable_declaration . (identifier) @name [(struct_declaration) (union_declaration) (opaque_declaration)]) @def.struct
(variable_declaration . (identifier) @name [(enum_declaration) (error_set_declaration)]) @def.enum
(source_file (variable_declaration "var" . (identifier) @name) @def.variable)
(struct_declaration (variable_declaration "var" . (identifier) @name) @def.variable)
; Those of a file or a type, even of one inside a function.
([(source_file (variable_declaration . (identifier) @name) @def.constant)
  (struct_declaration (variable_declaration . (identifier) @name) @def.constant)
  (union_declaration (variable_declaration . (identifier) @name) @def.constant)
  (enum_declaration (variable_declaration . (identifier) @name) @def.constant)
  (opaque_declaration (variable_declaration . (identifier) @name) @def.constant)]
 (#not-match? @def.constant "^const \\w+ = (@import\\(|@This\\(|std\\.[\\w.]+;)"))
(test_declaration [(string) (identifier)] @title (block) @body) @def.test

(call_expression function: (identifier) @call)
(call_expression function: (field_expression object: (_) @receiver member: (_) @call))
(call_expression function: (field_expression !object member: (_) @call))
; The grammar takes `!ready()` for a call of the type `!ready`.
(call_expression function: (error_union_type ok: (identifier) @call))

((variable_declaration . (identifier) @import.alias (builtin_function (builtin_identifier) @_import (arguments (string) @import.module)))
 (#eq? @_import "@import"))
((variable_declaration . (identifier) @import.alias
   (field_expression object: (builtin_function (builtin_identifier) @_import (arguments (string) @import.module)) member: (_) @import.name))
 (#eq? @_import "@import"))

(parameter name: (_) @bind type: [(identifier) (pointer_type) (field_expression)] @type)
(variable_declaration . (identifier) @bind type: [(identifier) (pointer_type) (field_expression)] @type)
(variable_declaration . (identifier) @bind . (struct_initializer . (_) @type))
