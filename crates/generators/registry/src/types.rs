//! Writes the types and constants of a library.

use syn::{Item, Type};

use crate::Result;
use crate::declarations::{Declarations, TYPEDEF_PREFIX};
use crate::libraries::Library;

pub fn module(library: &Library, declarations: &Declarations) -> Result<String> {
    let items = declarations.items.iter().filter(|(name, _)| !name.starts_with(TYPEDEF_PREFIX));
    let mut text = print(items.map(|(_, item)| item.clone()).collect());
    for (list, enumeration) in library.lists {
        let members: String =
            members(declarations, enumeration).map(|name| format!("    {name}\n")).collect();
        if members.is_empty() {
            return Err(format!("the headers of {} have no enum {enumeration}", library.name).into());
        }
        text += &format!("pub static {list}: &[(c_uint, &CStr)] = with_names![\n{members}];\n");
    }
    Ok(text)
}

pub fn print(items: Vec<Item>) -> String {
    prettyplease::unparse(&syn::File { shebang: None, attrs: Vec::new(), items })
}

fn members<'a>(declarations: &'a Declarations, enumeration: &'a str) -> impl Iterator<Item = &'a String> {
    declarations.items.iter().filter_map(move |(name, item)| {
        let Item::Const(constant) = item else { return None };
        matches!(&*constant.ty, Type::Path(found) if found.path.is_ident(enumeration)).then_some(name)
    })
}
