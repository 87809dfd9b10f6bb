;; grammar: tree_sitter_go.language
;; files: .go
;; wrappers: type_declaration const_declaration var_declaration
;; traits: open-types folder-packages counted-arguments block-scopes
;; rescue: function func (\w+)
;; rescue: method func \(\w* ?\*?(?P<owner>\w+)[^)]*\) (\w+)
;; rescue: struct type (\w+) struct

(comment) @doc

(function_declaration name: (_) @name) @def.function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @def.method
(type_spec name: (_) @name type: (struct_type (field_declaration_list) @body)) @def.struct
(type_spec name: (_) @name type: (interface_type "{" @body)) @def.interface
(type_spec name: (_) @name) @def.type
(type_alias name: (_) @name) @def.type
(type_spec type: (interface_type (method_elem name: (_) @name) @def.method))
((source_file (const_declaration (const_spec name: (identifier) @name) @def.constant)) (#not-eq? @name "_"))
((source_file (var_declaration [(var_spec name: (identifier) @name) @def.variable (var_spec_list (var_spec name: (identifier) @name) @def.variable)]))
 (#not-eq? @name "_"))

; An embedded type lends its methods, as a base does.
(field_declaration !name type: (_) @base)
(interface_type (type_elem . [(type_identifier) (qualified_type)] @base .))

(call_expression function: (identifier) @call arguments: (_) @arguments)
(call_expression function: (selector_expression operand: (_) @receiver field: (_) @call) arguments: (_) @arguments)
; With one argument, the grammar cannot tell `f[T](x)` from a conversion.
(call_expression function: (index_expression operand: [(identifier) (selector_expression)] @call))
(type_conversion_expression type: (generic_type type: (_) @call))
(composite_literal type: [(type_identifier) (qualified_type)] @call)

(import_spec name: (package_identifier)? @import.alias path: (_) @import.module)
(import_spec name: (dot) @import.all path: (_) @import.module)

(parameter_declaration name: (identifier) @bind type: (_) @type)
(variadic_parameter_declaration name: (identifier) @bind type: (_) @type) @many
(field_declaration name: (_) @bind type: (_) @type) @field
(field_declaration !name type: [(type_identifier) @bind (qualified_type name: (_) @bind) (generic_type type: (type_identifier) @bind)] @type) @field
(var_spec name: (identifier) @bind type: (_) @type)
(var_spec . name: (identifier) @bind value: (expression_list . (_) @value))
(short_var_declaration left: (expression_list . (identifier) @bind) right: (expression_list . (_) @value))
(short_var_declaration left: (expression_list (identifier) . (identifier) @local))
(range_clause left: (expression_list . (identifier) @local) ":=")
(range_clause left: (expression_list (identifier) . (identifier) @bind) ":=" right: (_) @each)
(type_switch_statement alias: (expression_list (identifier) @local))
(receive_statement left: (expression_list (identifier) @local) ":=")
