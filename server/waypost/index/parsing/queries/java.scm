;; grammar: tree_sitter_java.language
;; files: .java
;; family: jvm
;; self: this
;; super: super
;; traits: implicit-self folder-packages counted-arguments block-scopes
;; rescue: class (?:(?:public|protected|private|static|final|abstract) )*(?:class|interface|enum|record) (\w+)
;; rescue: method (?:public|protected|private) [\w<>\[\],.? ]*?(\w+)\(

[(line_comment) (block_comment) (annotation) (marker_annotation)] @doc

(class_declaration name: (_) @name) @def.class
(record_declaration name: (_) @name) @def.class
(interface_declaration name: (_) @name) @def.interface
(annotation_type_declaration name: (_) @name) @def.interface
(enum_declaration name: (_) @name) @def.enum
(method_declaration name: (_) @name) @def.method
(constructor_declaration name: (_) @name) @def.method
(compact_constructor_declaration name: (_) @name) @def.method
(annotation_type_element_declaration name: (_) @name) @def.method
(enum_constant name: (_) @name body: (_)) @def.constant
(constant_declaration declarator: (variable_declarator name: (_) @name)) @def.constant
((field_declaration (modifiers "static") declarator: (variable_declarator name: (_) @name)) @def.constant
 (#match? @name "^[A-Z][A-Z0-9_]*$"))
(field_declaration (modifiers "static") declarator: (variable_declarator name: (_) @name)) @def.variable

(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))

(method_invocation !object name: (_) @call arguments: (_) @arguments)
(method_invocation object: (_) @receiver name: (_) @call arguments: (_) @arguments)
(method_reference . (_) @receiver (identifier) @call .)
(method_reference . (_) @call "new")
(object_creation_expression type: (_) @call arguments: (_) @arguments)
(explicit_constructor_invocation constructor: (_) @call arguments: (_) @arguments)

(import_declaration) @import.tree

(formal_parameter type: (_) @type name: (_) @bind)
(record_declaration parameters: (_ (formal_parameter type: (_) @type name: (_) @bind) @field))
(spread_parameter (type_identifier) @type (variable_declarator name: (_) @bind)) @many
(catch_formal_parameter (catch_type) @type name: (_) @bind)
(instanceof_expression right: (_) @type name: (_) @bind)
((enhanced_for_statement type: (_) @type name: (_) @bind) (#not-eq? @type "var"))
(enhanced_for_statement name: (_) @bind value: (_) @each)
(resource type: (_) @type name: (_) @bind)
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @bind)) @field
((local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @bind)) (#not-eq? @type "var"))
(variable_declarator name: (_) @bind value: (_) @value)
(lambda_expression parameters: [(identifier) @local (inferred_parameters (identifier) @local)])
