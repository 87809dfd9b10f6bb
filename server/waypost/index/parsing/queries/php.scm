;; grammar: tree_sitter_php.language_php
;; files: .php .phtml
;; shebangs: php
;; self: this self static
;; super: parent
;; constructors: __construct
;; traits: folder-packages global-functions counted-arguments
;; rescue: class (?:(?:abstract|final|readonly) )*(?:class|interface|trait|enum) (\w+)
;; rescue: function (?:(?:public|protected|private|static|abstract|final) )*function &?(\w+)

[(comment) (attribute_list)] @doc

(class_declaration name: (_) @name) @def.class
(interface_declaration name: (_) @name) @def.interface
(trait_declaration name: (_) @name) @def.trait
(enum_declaration name: (_) @name) @def.enum
(function_definition name: (_) @name) @def.function
(method_declaration name: (_) @name) @def.method
(const_declaration (const_element . (name) @name)) @def.constant
((function_call_expression function: (name) @_define arguments: (arguments . (argument [(string) (encapsed_string)] @name))) @def.constant
 (#eq? @_define "define"))
(property_declaration (static_modifier) (property_element name: (variable_name (name) @name))) @def.variable
((function_call_expression function: (name) @_runner
   arguments: (arguments . (argument [(string) (encapsed_string)] @title) . (argument (anonymous_function)))) @def.test
 (#any-of? @_runner "it" "test" "describe"))

(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @base)

(function_call_expression function: [(name) @call (qualified_name (name) @call .)] arguments: (_) @arguments)
(member_call_expression object: (_) @receiver name: (name) @call arguments: (_) @arguments)
(nullsafe_member_call_expression object: (_) @receiver name: (name) @call arguments: (_) @arguments)
(scoped_call_expression scope: (_) @receiver name: (name) @call arguments: (_) @arguments)
(object_creation_expression [(name) (qualified_name)] @call)
(function_call_expression function: [(variable_name) (subscript_expression)] @computed)
(member_call_expression name: (variable_name) @computed)

(namespace_use_declaration) @import.tree
[(require_expression (string) @import.module) (require_once_expression (string) @import.module)
 (include_expression (string) @import.module) (include_once_expression (string) @import.module)]

(simple_parameter type: [(named_type) (optional_type)] @type name: (_) @bind)
(property_promotion_parameter type: [(named_type) (optional_type)] @type name: (_) @bind)
(property_declaration type: [(named_type) (optional_type)] @type (property_element name: (_) @bind))
(assignment_expression left: [(variable_name) (member_access_expression)] @bind right: (object_creation_expression [(name) (qualified_name)] @type))
