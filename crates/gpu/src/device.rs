use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use crate::Error;

/// An open adapter, with its device and queue. A clone shares them.
#[derive(Clone, Debug)]
pub struct Gpu {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Why the device was lost, if it has been.
    loss: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the fastest adapter. It needs no display.
    pub fn open() -> Result<Self, Error> {
        Self::open_with(&instance(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None)
    }

    /// Opens the fastest adapter of an instance that can draw on `surface`.
    ///
    /// The device has WebGPU's default limits, but for the adapter's own on the size of textures, and has
    /// timestamp queries if the adapter does.
    pub fn open_with(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| Error::NoAdapter)?;
        log::info!("adapter: {:?}", adapter.get_info());
        let limits = wgpu::Limits::default()
            .or_worse_values_from(&adapter.limits())
            .using_resolution(adapter.limits());
        Self::on_adapter(adapter, limits)
    }

    /// Opens another device on the same adapter, with other limits.
    pub fn with_limits(&self, limits: wgpu::Limits) -> Result<Self, Error> {
        Self::on_adapter(self.adapter.clone(), limits)
    }

    fn on_adapter(adapter: wgpu::Adapter, required_limits: wgpu::Limits) -> Result<Self, Error> {
        let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let opened = pollster::block_on(adapter.request_device(&descriptor));
        let (device, queue) = opened.map_err(|error| Error::Device(error.to_string()))?;
        let loss = Arc::<OnceLock<_>>::default();
        let noted = loss.clone();
        device.set_device_lost_callback(move |reason, message| {
            drop(noted.set(format!("{reason:?} {message}")))
        });
        // The default handler panics. All that matters is in an error scope.
        device.on_uncaptured_error(Arc::new(|error| log::error!("{error}")));
        Ok(Self { adapter, device, queue, loss })
    }

    /// Fails once the device has been lost, as when its driver is reset. All that is asked of it then does nothing.
    pub fn check(&self) -> Result<(), Error> {
        self.loss.get().map_or(Ok(()), |cause| Err(Error::Device(format!("it was lost ({})", cause.trim()))))
    }

    /// The adapter.
    pub fn adapter(&self) -> &wgpu::Adapter {
        &self.adapter
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The adapter's name.
    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    /// Whether the adapter is a real GPU, and not a driver that runs on the CPU.
    pub fn is_hardware(&self) -> bool {
        self.adapter.get_info().device_type != wgpu::DeviceType::Cpu
    }
}

/// An instance whose devices refuse memory before they run out, since some drivers then reset and others crawl.
pub fn instance(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    descriptor.memory_budget_thresholds.for_resource_creation = Some(95);
    wgpu::Instance::new(descriptor)
}

/// wgpu has no way but a panic to say that a device failed while it was waited for or drawn to.
pub fn surviving<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| Error::Device("it stopped answering".to_owned()))
}

/// Runs `work`, and returns as an error what the device would otherwise panic over.
pub fn checked<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, Error> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let [memory, internal, validation] =
        [OutOfMemory, Internal, Validation].map(|kind| device.push_error_scope(kind));
    let result = work();
    match [validation, internal, memory].map(|scope| pollster::block_on(scope.pop())) {
        [.., Some(_)] => Err(Error::OutOfMemory),
        [Some(error), ..] | [_, Some(error), _] => Err(Error::Device(error.to_string())),
        [None, None, None] => Ok(result),
    }
}

/// Configuring a surface waits for its device to be idle, and fails if any thread submits meanwhile.
static SUBMITTING: RwLock<()> = RwLock::new(());

/// Submits what has been recorded.
pub fn submit(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    encoder: wgpu::CommandEncoder,
) -> Result<(), Error> {
    let _shared = SUBMITTING.read().unwrap_or_else(PoisonError::into_inner);
    checked(device, || _ = queue.submit([encoder.finish()]))
}

/// Configures a surface, while no thread can [`submit`].
pub fn configure(
    surface: &wgpu::Surface,
    device: &wgpu::Device,
    config: &wgpu::SurfaceConfiguration,
) -> Result<(), Error> {
    let _alone = SUBMITTING.write().unwrap_or_else(PoisonError::into_inner);
    checked(device, || surface.configure(device, config))
}

/// A buffer that holds `items`. It is never empty, because a binding may not be.
pub fn buffer_of<T: bytemuck::Pod>(
    device: &wgpu::Device,
    items: &[T],
    usage: wgpu::BufferUsages,
) -> Result<wgpu::Buffer, Error> {
    let contents = if items.is_empty() { &[0; 16] } else { bytemuck::cast_slice(items) };
    let descriptor =
        wgpu::BufferDescriptor { label: None, size: contents.len() as u64, usage, mapped_at_creation: true };
    let buffer = checked(device, || device.create_buffer(&descriptor))?;
    buffer.get_mapped_range_mut(..).map_err(|_| Error::OutOfMemory)?.copy_from_slice(contents);
    buffer.unmap();
    Ok(buffer)
}

/// Blocks until the device has done all that was submitted.
pub fn wait(device: &wgpu::Device) -> Result<(), Error> {
    surviving(|| device.poll(wgpu::PollType::wait_indefinitely()))?
        .map(drop)
        .map_err(|error| Error::Device(error.to_string()))
}

/// Has `copy` fill a buffer of `size` bytes, waits, and returns its contents.
pub fn read_buffer<T: bytemuck::Pod>(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    size: u64,
    copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
) -> Result<Vec<T>, Error> {
    let staging = checked(device, || -> Result<_, Error> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        copy(&mut encoder, &staging);
        submit(device, queue, encoder)?;
        // A failure shows below, when the range is not mapped.
        staging.map_async(wgpu::MapMode::Read, .., drop);
        Ok(staging)
    })??;
    wait(device)?;
    let bytes = staging.get_mapped_range(..).map_err(|error| Error::Device(error.to_string()))?;
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}
