//! The only way to add a route. It takes who may call it, and puts that in the API's description too.

use std::sync::Arc;

use axum::{Extension, Router, body::Bytes, extract::DefaultBodyLimit, middleware};
use utoipa::{
    OpenApi,
    openapi::{
        Content, Ref, RefOr, ResponseBuilder,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use super::{
    ApiError,
    access::{self, Access, Gate, MAX_JSON_BYTES},
};
use crate::serve::state::State;

#[derive(OpenApi)]
#[openapi(
    info(title = "prachprint"), components(schemas(ApiError, prachprint_shared::verdict::Verdict)),
    security(("token" = []))
)]
struct Api;

/// The OpenAPI document, as JSON.
#[derive(Clone)]
pub struct Description(pub Bytes);

pub struct Routes {
    state: Arc<State>,
    router: OpenApiRouter<Arc<State>>,
}

impl Routes {
    pub fn new(state: &Arc<State>) -> Self {
        Self { state: state.clone(), router: OpenApiRouter::with_openapi(Api::openapi()) }
    }

    pub fn add(self, access: Access, routes: UtoipaMethodRouter<Arc<State>>) -> Self {
        self.add_upload(access, MAX_JSON_BYTES, routes)
    }

    pub fn add_upload(self, access: Access, most_bytes: u64, routes: UtoipaMethodRouter<Arc<State>>) -> Self {
        let (schemas, mut paths, methods) = routes;
        let failure = Content::new(Some(Ref::from_schema_name("ApiError")));
        let failure = ResponseBuilder::new().description("Why it failed").content("application/json", failure).build();
        for (path, item) in &mut paths.paths {
            let operations = [
                ("get", &mut item.get),
                ("put", &mut item.put),
                ("post", &mut item.post),
                ("patch", &mut item.patch),
                ("delete", &mut item.delete),
            ];
            for (method, operation) in
                operations.into_iter().filter_map(|(method, operation)| Some((method, operation.as_mut()?)))
            {
                operation.description = Some(format!("For {}.", access.who()));
                operation.operation_id = Some(format!(
                    "{method}{}",
                    path.replace("/api", "").replace(['/', '.'], "_").replace(['{', '}'], "")
                ));
                operation.tags = None;
                // OpenAPI 3.1 requires a description of each response.
                for response in operation.responses.responses.values_mut() {
                    if let RefOr::T(response) = response {
                        response.description = "Success".into();
                    }
                }
                operation.responses.responses.insert("default".into(), failure.clone().into());
            }
        }
        let gate = Gate { state: self.state.clone(), access, most_bytes };
        let methods = methods.route_layer(DefaultBodyLimit::max(most_bytes as usize));
        let methods = methods.route_layer(middleware::from_fn_with_state(gate, access::admit));
        Self { router: self.router.routes((schemas, paths, methods)), ..self }
    }

    pub fn finish(self) -> Router<Arc<State>> {
        let (router, mut description) = self.router.split_for_parts();
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        description.components.get_or_insert_default().add_security_scheme("token", bearer);
        router.layer(Extension(Description(description.to_json().expect("it has only string keys").into())))
    }
}
