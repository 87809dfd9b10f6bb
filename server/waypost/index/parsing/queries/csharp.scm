;; grammar: tree_sitter_c_sharp.language
;; files: .cs .csx
;; self: this
;; super: base
;; traits: open-types implicit-self folder-packages counted-arguments block-scopes preprocessor
;; rescue: class (?:(?:public|internal|protected|private|static|sealed|abstract|partial) )*(?:class|interface|struct|record) (\w+)
;; rescue: method (?:public|internal|protected|private) [\w<>\[\],.? ]*?(\w+)(?:<[\w, ]+>)?\(

[(comment) (documentation_comment) (attribute_list)] @doc

(class_declaration name: (_) @name) @def.class
(record_declaration name: (_) @name) @def.class
(struct_declaration name: (_) @name) @def.struct
(interface_declaration name: (_) @name) @def.interface
(enum_declaration name: (_) @name) @def.enum
(delegate_declaration name: (_) @name) @def.type
(method_declaration name: (_) @name) @def.method
(constructor_declaration name: (_) @name) @def.method
(destructor_declaration "~" @name . name: (_) @name) @def.method
(operator_declaration "operator" @name operator: _ @name) @def.method
(conversion_operator_declaration "operator" @name type: (_) @name) @def.method
(local_function_statement name: (_) @name) @def.function
(property_declaration name: (_) @name . [(accessor_list) (arrow_expression_clause)] @body) @def.property
(indexer_declaration "this" @name [(accessor_list) (arrow_expression_clause)] @body) @def.property
(event_declaration name: (_) @name) @def.property
((field_declaration (modifier) @_modifier (variable_declaration (variable_declarator name: (_) @name))) @def.constant
 (#eq? @_modifier "const"))
((field_declaration (modifier) @_modifier (variable_declaration (variable_declarator name: (_) @name))) @def.variable
 (#eq? @_modifier "static"))

(base_list [(identifier) (generic_name) (qualified_name)] @base)
(primary_constructor_base_type type: (_) @base)

(invocation_expression function: [(identifier) (generic_name)] @call arguments: (_) @arguments)
(invocation_expression function: (member_access_expression expression: _ @receiver name: (_) @call) arguments: (_) @arguments)
(conditional_access_expression condition: (_) @receiver (invocation_expression function: (member_binding_expression name: (_) @call) arguments: (_) @arguments))
(invocation_expression function: (member_binding_expression name: (_) @call) arguments: (_) @arguments)
(object_creation_expression type: [(identifier) (generic_name) (qualified_name)] @call arguments: (_)? @arguments)
(constructor_initializer ["base" "this"] @call (argument_list) @arguments)

(using_directive !name [(identifier) (qualified_name)] @import.module @import.all)
(using_directive name: (_) @import.alias (qualified_name qualifier: (_) @import.module name: (_) @import.name))

; A primary constructor's parameters are fields.
(parameter type: (_) @type name: (_) @bind) @field
(property_declaration type: (_) @type name: (_) @bind)
(field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @bind))) @field
(variable_declaration type: [(identifier) (generic_name) (qualified_name) (nullable_type) (array_type) (predefined_type)] @type (variable_declarator name: (_) @bind))
(variable_declarator name: (_) @bind "=" . (_) @value)
(foreach_statement type: [(identifier) (generic_name) (qualified_name)] @type left: (identifier) @bind)
(foreach_statement left: (identifier) @bind right: (_) @each)
(declaration_pattern type: (_) @type name: (_) @bind)
[(implicit_parameter) @local (parameter !type name: (_) @local) (declaration_expression name: (_) @local)]
