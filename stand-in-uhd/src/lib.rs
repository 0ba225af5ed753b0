//! The part of libuhd's C interface that prachprint calls. It passes each call to a test, which plays the radio.
//!
//! It is linked into the program, in the real library's place. It opens no network socket.

mod link;

use std::{
    ffi::{CStr, c_char},
    io,
};

use link::{LAST_ERROR, Link, status};

type Text = *const c_char;
type Strings = Vec<String>;

#[repr(C)]
struct TuneRequest {
    target_hz: f64,
    rf_policy: i32,
    rf_hz: f64,
}

#[derive(Default)]
struct Metadata {
    code: i32,
    /// Whole seconds and their fraction.
    time: Option<(i64, f64)>,
}

unsafe fn text(text: Text) -> String {
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

unsafe fn copy_out(text: &str, buffer: *mut u8, capacity: usize) {
    let ended = [text.as_bytes(), &[0]].concat();
    unsafe { buffer.copy_from(ended.as_ptr(), ended.len().min(capacity)) }
}

fn new_handle<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

/// Each body may use `?`, and trusts its pointers as the real library does.
macro_rules! c_functions {
    ($(fn $name:ident($($argument:tt: $kind:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $kind),*) -> i32 {
            status(|| {
                #[allow(unused_unsafe, reason = "some take only references")]
                unsafe { $body };
                Ok(())
            })
        }
    )*};
}

c_functions! {
    fn uhd_get_last_error(buffer: *mut u8, capacity: usize) {
        copy_out(&LAST_ERROR.with_borrow(String::clone), buffer, capacity);
    }

    fn uhd_string_vector_make(handle: &mut *mut Strings) { *handle = new_handle(Strings::new()); }
    fn uhd_string_vector_free(handle: &mut *mut Strings) { drop(Box::from_raw(*handle)); }
    fn uhd_string_vector_size(strings: &Strings, size: &mut usize) { *size = strings.len(); }
    fn uhd_string_vector_at(strings: &Strings, index: usize, buffer: *mut u8, capacity: usize) {
        copy_out(&strings[index], buffer, capacity);
    }

    fn uhd_meta_range_make(handle: &mut *mut Vec<f64>) { *handle = new_handle(Vec::new()); }
    fn uhd_meta_range_free(handle: &mut *mut Vec<f64>) { drop(Box::from_raw(*handle)); }
    fn uhd_meta_range_start(range: &Vec<f64>, start: &mut f64) { *start = range[0]; }
    fn uhd_meta_range_stop(range: &Vec<f64>, stop: &mut f64) { *stop = range[1]; }

    fn uhd_sensor_value_make(handle: &mut *mut bool) { *handle = new_handle(false); }
    fn uhd_sensor_value_free(handle: &mut *mut bool) { drop(Box::from_raw(*handle)); }
    fn uhd_sensor_value_data_type(_: &bool, kind: &mut i32) { *kind = b'b'.into(); }
    fn uhd_sensor_value_to_bool(sensor: &bool, value: &mut bool) { *value = *sensor; }
    fn uhd_sensor_value_to_int(sensor: &bool, value: &mut i32) { *value = (*sensor).into(); }
    fn uhd_sensor_value_to_realnum(sensor: &bool, value: &mut f64) { *value = (*sensor).into(); }
    fn uhd_sensor_value_value(sensor: &bool, buffer: *mut u8, capacity: usize) {
        copy_out(&sensor.to_string(), buffer, capacity);
    }

    fn uhd_usrp_find(_: Text, found: &mut &mut Strings) { **found = Link::connect()?.ask_list("find")?; }
    fn uhd_usrp_make(handle: &mut *mut Link, arguments: Text) {
        let mut link = Link::connect()?;
        link.tell(&format!("open {}", text(arguments)))?;
        *handle = new_handle(link);
    }
    fn uhd_usrp_free(handle: &mut *mut Link) { drop(Box::from_raw(*handle)); }
    fn uhd_usrp_get_master_clock_rate(link: &mut Link, _: usize, hz: &mut f64) { *hz = link.ask("get master_clock")?; }
    fn uhd_usrp_set_clock_source(link: &mut Link, name: Text, _: usize) {
        link.tell(&format!("clock {}", text(name)))?;
    }
    fn uhd_usrp_get_clock_source(link: &mut Link, _: usize, buffer: *mut u8, capacity: usize) {
        copy_out(&link.ask::<String>("get clock")?, buffer, capacity);
    }
    fn uhd_usrp_get_clock_sources(link: &mut Link, _: usize, names: &mut &mut Strings) {
        **names = link.ask_list("get clocks")?;
    }
    fn uhd_usrp_set_rx_antenna(link: &mut Link, name: Text, _: usize) {
        link.tell(&format!("antenna {}", text(name)))?;
    }
    fn uhd_usrp_get_rx_antenna(link: &mut Link, _: usize, buffer: *mut u8, capacity: usize) {
        copy_out(&link.ask::<String>("get antenna")?, buffer, capacity);
    }
    fn uhd_usrp_get_rx_antennas(link: &mut Link, _: usize, names: &mut &mut Strings) {
        **names = link.ask_list("get antennas")?;
    }
    fn uhd_usrp_set_rx_rate(link: &mut Link, hz: f64, _: usize) { link.tell(&format!("rate {hz}"))?; }
    fn uhd_usrp_get_rx_rate(link: &mut Link, _: usize, hz: &mut f64) { *hz = link.ask("get rate")?; }
    fn uhd_usrp_set_rx_bandwidth(link: &mut Link, hz: f64, _: usize) { link.tell(&format!("bandwidth {hz}"))?; }
    fn uhd_usrp_set_rx_gain(link: &mut Link, db: f64, _: usize, _: Text) { link.tell(&format!("gain {db}"))?; }
    fn uhd_usrp_get_rx_gain(link: &mut Link, _: usize, _: Text, db: &mut f64) { *db = link.ask("get gain")?; }
    fn uhd_usrp_get_rx_gain_range(link: &mut Link, _: Text, _: usize, range: &mut Vec<f64>) {
        *range = link.ask_list("get gains")?;
    }
    fn uhd_usrp_set_rx_freq(link: &mut Link, request: &TuneRequest, _: usize, result: &mut [f64; 5]) {
        let lo_hz = if request.rf_policy == i32::from(b'M') { request.rf_hz } else { request.target_hz };
        link.tell(&format!("frequency {}", request.target_hz))?;
        link.tell(&format!("lo {lo_hz}"))?;
        *result = [lo_hz, lo_hz, lo_hz, lo_hz - request.target_hz, lo_hz - request.target_hz];
    }
    fn uhd_usrp_get_rx_freq(link: &mut Link, _: usize, hz: &mut f64) { *hz = link.ask("get frequency")?; }
    fn uhd_usrp_get_rx_sensor(link: &mut Link, name: Text, _: usize, sensor: &mut &mut bool) {
        **sensor = link.ask(&format!("get {}", text(name)))?;
    }
    fn uhd_usrp_get_mboard_sensor(link: &mut Link, name: Text, _: usize, sensor: &mut &mut bool) {
        **sensor = link.ask(&format!("get {}", text(name)))?;
    }

    fn uhd_rx_streamer_make(handle: &mut *mut *mut Link) { *handle = new_handle(std::ptr::null_mut()); }
    fn uhd_rx_streamer_free(handle: &mut *mut *mut Link) { drop(Box::from_raw(*handle)); }
    fn uhd_usrp_get_rx_stream(link: *mut Link, host_format: &Text, streamer: &mut *mut Link) {
        (text(*host_format) == "fc32").then_some(()).ok_or(io::ErrorKind::Unsupported)?;
        *streamer = link;
    }
    fn uhd_rx_streamer_num_channels(_: &*mut Link, count: &mut usize) { *count = 1; }
    fn uhd_rx_streamer_issue_stream_cmd(link: &mut &mut Link, mode: &i32) {
        link.tell(&format!("streaming {}", *mode == i32::from(b'a')))?;
    }
    fn uhd_rx_streamer_recv(link: &mut &mut Link, buffer: &*mut u8, capacity: usize, metadata: &mut &mut Metadata, _: f64, _: bool, received: &mut usize) {
        let [code, count, time_s]: [f64; 3] = link.ask_list(&format!("receive {capacity}"))?.try_into().map_err(|_| io::ErrorKind::InvalidData)?;
        *received = (count as usize).min(capacity);
        link.fill(std::slice::from_raw_parts_mut(*buffer, 8 * *received))?;
        **metadata = Metadata { code: code as i32, time: (*received > 0).then_some((time_s as i64, time_s.fract())) };
    }

    fn uhd_rx_metadata_make(handle: &mut *mut Metadata) { *handle = new_handle(Metadata::default()); }
    fn uhd_rx_metadata_free(handle: &mut *mut Metadata) { drop(Box::from_raw(*handle)); }
    fn uhd_rx_metadata_has_time_spec(metadata: &Metadata, has: &mut bool) { *has = metadata.time.is_some(); }
    fn uhd_rx_metadata_time_spec(metadata: &Metadata, seconds: &mut i64, fraction: &mut f64) {
        (*seconds, *fraction) = metadata.time.unwrap_or_default();
    }
    fn uhd_rx_metadata_out_of_sequence(_: &Metadata, is: &mut bool) { *is = false; }
    fn uhd_rx_metadata_error_code(metadata: &Metadata, code: &mut i32) { *code = metadata.code; }
    fn uhd_rx_metadata_strerror(metadata: &Metadata, buffer: *mut u8, capacity: usize) {
        copy_out(&format!("code {}", metadata.code), buffer, capacity);
    }
}
