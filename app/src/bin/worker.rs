fn main() {
    console_error_panic_hook::set_once();
    prachprint_app::worker::start();
}
