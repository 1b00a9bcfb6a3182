//! The value of `GPUSHIM_GDR`.

use super::switch;

/// Which providers may make a mapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GdrChoice {
    pub(crate) libgdrapi: bool,
    pub(crate) dmabuf: bool,
    pub(crate) window: bool,
    /// Naming the window opens sessions on it even where a pin might be refused.
    pub(crate) names_window: bool,
    /// Host memory may stand in.
    pub(crate) host: bool,
}

impl Default for GdrChoice {
    fn default() -> Self {
        Self { libgdrapi: true, dmabuf: true, window: true, names_window: false, host: false }
    }
}

impl GdrChoice {
    pub(super) const OFF: Self =
        Self { libgdrapi: false, dmabuf: false, window: false, names_window: false, host: false };

    /// Takes a list in which the order does not matter. Naming providers leaves the others out, unless `auto`
    /// is there too; `-name` leaves one out; and `off` leaves all out.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (mut named, mut excluded, mut is_auto, mut is_off) = (Self::OFF, Self::OFF, false, false);
        let mut words = text.split([',', ';', ' ', '\t']).filter(|word| !word.is_empty()).peekable();
        words.peek()?;
        while let Some(word) = words.next() {
            match (word, switch(word)) {
                // "no window" must not be taken for "off".
                ("no", _) if words.peek().is_some() => return None,
                ("auto", _) | (_, Some(true)) => is_auto = true,
                (_, Some(false)) => is_off = true,
                _ => match ["-", "^", "no-", "no_"].iter().find_map(|prefix| word.strip_prefix(prefix)) {
                    Some(name) => *excluded.field(name)? = true,
                    None => *named.field(word)? = true,
                },
            }
        }
        let takes_all = is_auto || !(named.libgdrapi || named.dmabuf || named.window);
        let allows = |named: bool, excluded: bool| (named || takes_all) && !excluded && !is_off;
        let window = allows(named.window, excluded.window);
        Some(Self {
            libgdrapi: allows(named.libgdrapi, excluded.libgdrapi),
            dmabuf: allows(named.dmabuf, excluded.dmabuf),
            window,
            names_window: window && named.window,
            host: named.host && !excluded.host,
        })
    }

    fn field(&mut self, name: &str) -> Option<&mut bool> {
        match name {
            "libgdrapi" | "gdrapi" | "gdrcopy" | "gdrdrv" => Some(&mut self.libgdrapi),
            "dmabuf" | "dma-buf" | "dma_buf" => Some(&mut self.dmabuf),
            "window" => Some(&mut self.window),
            "host" => Some(&mut self.host),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(text: &str) -> Option<String> {
        let GdrChoice { libgdrapi, dmabuf, window, names_window, host } = GdrChoice::parse(text)?;
        let all = [
            (libgdrapi, "libgdrapi"),
            (dmabuf, "dmabuf"),
            (window, "window"),
            (names_window, "to-all"),
            (host, "host"),
        ];
        Some(all.iter().filter(|(is_on, _)| *is_on).map(|(_, word)| *word).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn providers_are_chosen_and_excluded() {
        for (text, expected) in [
            ("auto", "libgdrapi dmabuf window"),
            ("host", "libgdrapi dmabuf window host"),
            ("window", "window to-all"),
            ("auto,window", "libgdrapi dmabuf window to-all"),
            ("dma-buf, gdrcopy,", "libgdrapi dmabuf"),
            ("-window", "libgdrapi dmabuf"),
            ("no-libgdrapi ^dmabuf", "window"),
            ("window,-window", ""),
            ("off,window", ""),
            ("off,host", "host"),
            ("no", ""),
        ] {
            assert_eq!(allowed(text).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in [",", "windows", "-", "--window", "-auto", "no window", "window=1", "2"] {
            assert_eq!(allowed(text), None, "{text}");
        }
    }
}
