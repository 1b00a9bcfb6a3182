//! The ways to a mapping.

/// What makes a [`Mapping`](super::Mapping) reachable from both sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[non_exhaustive]
pub enum Provider {
    /// The memory is on the device, and GDRCopy maps it for the CPU.
    #[display("libgdrapi")]
    GdrCopy,
    /// The memory is pinned host memory, which the GPU reaches over the bus.
    #[display("host memory")]
    HostMemory,
    /// The memory is on the device, and the CPU maps a dma-buf of it.
    #[display("a dma-buf")]
    DmaBuf,
    /// The memory is on the device, and NVIDIA's own kernel module maps it through the GPU's BAR1 window.
    #[display("the driver's window")]
    Window,
}

impl Provider {
    /// Those that map device memory, in the order in which they are tried.
    pub const OF_DEVICE_MEMORY: &[Self] = &[Self::GdrCopy, Self::DmaBuf, Self::Window];

    /// The word for it in `GPUSHIM_GDR`.
    pub fn name(self) -> &'static str {
        match self {
            Self::GdrCopy => "libgdrapi",
            Self::HostMemory => "host",
            Self::DmaBuf => "dmabuf",
            Self::Window => "window",
        }
    }
}
