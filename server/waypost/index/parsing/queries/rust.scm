;; grammar: tree_sitter_rust.language
;; files: .rs
;; self: self Self
;; traits: open-types counted-arguments block-scopes
;; rescue: function (?:pub(?:\([\w ]+\))? |async |const |unsafe )*fn (\w+)
;; rescue: struct (?:pub(?:\([\w ]+\))? )?struct (\w+)
;; rescue: extension (?:unsafe )?impl(?:<[^{\n]*?>)? (?:[^{\n]+ for )?(\w+)
; The grammar leaves a macro's body as tokens. Where it holds whole items, they parse once the macro is gone.
;; unwrap: [\w:]+! *\{(?=\n\s*(?:pub\b|fn |async fn |impl\b|struct |enum |use |mod |const |static |unsafe impl|#!?\[|//))(?<!quote! \{)(?<!cfg_if! \{)

([(line_comment) (block_comment)] @doc (#not-match? @doc "^/[/*]!"))
(attribute_item) @doc

(function_item name: (_) @name) @def.function
(function_signature_item name: (_) @name) @def.function
(struct_item name: (_) @name) @def.struct
(union_item name: (_) @name) @def.struct
(enum_item name: (_) @name) @def.enum
(trait_item name: (_) @name) @def.trait
(source_file (type_item name: (_) @name) @def.type)
(mod_item body: (_ (type_item name: (_) @name) @def.type))
(mod_item name: (_) @name body: (_)) @def.module
(macro_definition name: (_) @name) @def.macro
(impl_item type: [(reference_type type: (_) @name) (pointer_type type: (_) @name) (dynamic_type trait: (_) @name)
                  (scoped_type_identifier name: (_) @name) (generic_type type: (scoped_type_identifier name: (_) @name))]) @def.extension
(impl_item type: [(type_identifier) (primitive_type) (generic_type type: (type_identifier))] @name) @def.extension
(const_item name: (_) @name) @def.constant
(static_item name: (_) @name) @def.constant

(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))

(call_expression function: [(identifier) (scoped_identifier)] @call arguments: (_) @arguments)
(call_expression function: (field_expression value: (_) @receiver field: (field_identifier) @call) arguments: (_) @arguments)
(call_expression function: (generic_function function: [(identifier) (scoped_identifier)] @call) arguments: (_) @arguments)
(generic_function function: [(identifier) (scoped_identifier)] @call)
(call_expression function: (generic_function function: (field_expression value: (_) @receiver field: (_) @call)) arguments: (_) @arguments)
(macro_invocation macro: (_) @call)
(struct_expression name: [(type_identifier) (scoped_type_identifier)] @call)
(token_tree (identifier) @token)
(token_tree . "{" ["fn" "struct" "enum" "trait" "impl" "use" "const" "static" "type"]) @items

(use_declaration argument: (_) @import.tree)

(parameter pattern: (identifier) @bind type: (_) @type)
(field_declaration name: (_) @bind type: (_) @type) @field
(const_item name: (_) @bind type: (_) @type)
(static_item name: (_) @bind type: (_) @type)
(let_declaration pattern: (identifier) @bind type: (_) @type)
(let_declaration pattern: (identifier) @bind value: (_) @value)
; An option stands for what it holds.
((let_declaration pattern: (tuple_struct_pattern type: (identifier) @_case . (identifier) @bind .) value: (_) @value) (#any-of? @_case "Some" "Ok"))
((let_condition pattern: (tuple_struct_pattern type: (identifier) @_case . (identifier) @bind .) value: (_) @value) (#any-of? @_case "Some" "Ok"))
(for_expression pattern: (identifier) @bind value: (_) @each)
(tuple_struct_pattern "(" (identifier) @local)
[(tuple_pattern (identifier) @local) (closure_parameters (identifier) @local) (slice_pattern (identifier) @local)
 (field_pattern pattern: (identifier) @local) (ref_pattern (identifier) @local) (reference_pattern (identifier) @local)
 (mut_pattern (identifier) @local) (shorthand_field_identifier) @local]
