//! What a read found when it looked for a record's quote in its source.

words! {
    /// Whether a source still holds a quote.
    pub enum CitationState {
        /// The quote is there.
        Holds = "holds",
        /// The source is there, and the quote is not.
        Changed = "changed",
        /// The source is gone.
        Gone = "gone",
        /// The source could not be read.
        Unreadable = "unreadable",
    }
}

answers! {
    /// A record's `quote`, checked against its `source` by the `sources` of `open`.
    pub struct Citation {
        pub state: CitationState,
        /// The line that seems to stand in the quote's place, if one was found.
        pub now: Option<String>,
        /// Why the source could not be read.
        pub problem: Option<String>,
    }
}

impl Citation {
    pub fn holds(&self) -> bool {
        self.state == CitationState::Holds
    }
}
