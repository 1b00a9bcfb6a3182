//! Keeps device memory in place for those who reach it from outside the driver.

use super::physical::Extent;

/// Keeps device memory alive, and where it is, for mappings to alias.
pub struct Hold(pub Vec<Extent>);

impl Hold {
    pub fn new(extents: Vec<Extent>) -> Self {
        extents.iter().for_each(|extent| extent.physical.count_hold(1));
        Self(extents)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.iter().for_each(|extent| extent.physical.count_hold(-1));
    }
}
