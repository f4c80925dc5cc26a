//! Checks a user's code, and announces each success.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::post;
use axum::Router;

const VERIFIED: &str = "user.verified";

async fn verify(State(nats): State<async_nats::Client>, Path(id): Path<String>, code: String) -> StatusCode {
    if code.len() == 6 && announce(&nats, id).await {
        StatusCode::OK
    } else {
        StatusCode::FORBIDDEN
    }
}

async fn announce(nats: &async_nats::Client, id: String) -> bool {
    nats.publish(VERIFIED, id.into()).await.is_ok()
}

async fn serve() -> Result<(), Box<dyn std::error::Error>> {
    let nats = async_nats::connect("nats://broker:4222").await?;
    let users = Router::new().route("/{id}/verify", post(verify));
    let app = Router::new().nest("/users", users).with_state(nats);
    axum::serve(tokio::net::TcpListener::bind("127.0.0.1:8081").await?, app).await?;
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(serve())
}
