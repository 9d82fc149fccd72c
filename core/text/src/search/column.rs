//! A number for each document, in as little room as the numbers allow.

use super::Doc;

/// It takes two bytes a document, until some number needs four. Past its end every number is 0.
pub(super) enum Column {
    Narrow(Vec<u16>),
    Wide(Vec<u32>),
}

impl Default for Column {
    fn default() -> Self {
        Self::Narrow(Vec::new())
    }
}

impl Column {
    /// Zeros for so many documents. The system gives them no RAM until they are written.
    pub fn zeros(docs: usize) -> Self {
        Self::Narrow(vec![0; docs])
    }

    #[inline(always)]
    pub fn get(&self, doc: Doc) -> u32 {
        match self {
            Self::Narrow(numbers) => numbers.get(doc as usize).map_or(0, |&number| number.into()),
            Self::Wide(numbers) => numbers.get(doc as usize).map_or(0, |&number| number),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, doc: Doc, number: u32) {
        if let Self::Narrow(numbers) = self
            && let (Some(cell), Ok(narrow)) = (numbers.get_mut(doc as usize), u16::try_from(number))
        {
            *cell = narrow;
        } else if number != self.get(doc) {
            self.make_room_and_set(doc as usize, number);
        }
    }

    fn make_room_and_set(&mut self, at: usize, number: u32) {
        match (&mut *self, u16::try_from(number)) {
            (Self::Narrow(numbers), Ok(narrow)) => put(numbers, at, narrow),
            (Self::Narrow(numbers), Err(_)) => {
                let mut wide = numbers.iter().map(|&narrow| narrow.into()).collect();
                put(&mut wide, at, number);
                *self = Self::Wide(wide);
            }
            (Self::Wide(numbers), _) => put(numbers, at, number),
        }
    }
}

fn put<T: Copy + Default>(numbers: &mut Vec<T>, at: usize, number: T) {
    numbers.resize(numbers.len().max(at + 1), T::default());
    if let Some(cell) = numbers.get_mut(at) {
        *cell = number;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_its_numbers_as_it_grows_and_widens() {
        let mut column = Column::zeros(2);
        for (doc, number) in [(1, 7), (4, 65_535), (3, 65_536), (6, u32::MAX), (1, 8), (9, 0)] {
            column.set(doc, number);
        }
        assert_eq!((0..8).map(|doc| column.get(doc)).collect::<Vec<_>>(), [0, 8, 0, 65_536, 65_535, 0, u32::MAX, 0]);
    }
}
