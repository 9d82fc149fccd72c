//! A handle: one actor, perhaps bounded to some scopes. It can be narrowed, never widened.

use serde::{Deserialize, Serialize};

use crate::api::Permit;
use crate::error::{Code, Error, Result};
use crate::names::{self, DEFAULT_SCOPE, HOST, Role};

/// Who is calling. The host authenticates the actor, and keeps this value without changing it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handle {
    pub actor: String,
    /// `None` is unbounded.
    pub scopes: Option<Vec<String>>,
    /// Whether it reads sensitive records.
    pub sensitive: bool,
}

requests! {
    /// How to narrow a handle.
    pub struct View {
        /// `person:NAME`, `agent:NAME` or `host:NAME`. Only `host` can change actor.
        pub actor: Option<String>,
        /// The scopes that it is bounded to. The first is the default for writes.
        pub scopes: Option<Vec<String>>,
        /// Whether it reads sensitive records. By default an agent does not.
        pub sensitive: Option<bool>,
    }
}

impl Default for Handle {
    /// The handle that `open` returns.
    fn default() -> Self {
        Self { actor: HOST.to_owned(), scopes: None, sensitive: true }
    }
}

impl Handle {
    pub fn narrow(&self, view: &View) -> Result<Self> {
        let actor = view.actor.as_ref().unwrap_or(&self.actor);
        names::check_actor("actor", actor)?;
        let changes_actor = *actor != self.actor;
        if changes_actor && self.actor != HOST {
            return Err(Error::new(Code::Forbidden, format!("{} cannot act as someone else", self.actor))
                .at("actor")
                .help("take the view from the handle that `open` returned"));
        }
        if let Some(scopes) = &view.scopes {
            self.check_scopes("scopes", scopes)?;
        }
        if view.sensitive == Some(true) && !self.sensitive {
            return Err(Error::new(Code::Forbidden, "this handle does not read sensitive records")
                .at("sensitive")
                .help("take the view from a handle that does"));
        }
        let becomes_agent = changes_actor && Role::of(actor) == Role::Agent;
        Ok(Self {
            actor: actor.clone(),
            scopes: view.scopes.clone().or_else(|| self.scopes.clone()),
            sensitive: view.sensitive.unwrap_or(self.sensitive && !becomes_agent),
        })
    }

    pub fn role(&self) -> Role {
        Role::of(&self.actor)
    }

    /// Whether `scope` lies in or below one of the handle's.
    pub fn covers(&self, scope: &str) -> bool {
        self.scopes.as_ref().is_none_or(|own| own.iter().any(|above| names::within(scope, above)))
    }

    /// The scope that a call names, or the handle's default. It must be one that the handle covers.
    pub fn scope<'a>(&'a self, named: Option<&'a str>) -> Result<&'a str> {
        let Some(scope) = named else {
            return Ok(self.scopes.iter().flatten().next().map_or(DEFAULT_SCOPE, String::as_str));
        };
        names::check_scope("scope", scope)?;
        self.require("scope", scope).map(|()| scope)
    }

    /// Refuses `what` unless the handle holds a permit that is for the whole space. The rules check the other permits,
    /// which depend on a scope's policy.
    pub fn check_whole_space(&self, permit: Permit, what: &str) -> Result<()> {
        let (allowed, who) = match permit {
            Permit::WholeSpaceHost => (self.role() == Role::Host, "the host"),
            Permit::WholeSpaceHostOrPerson => (self.role() != Role::Agent, "the host or a person"),
            _ => return Ok(()),
        };
        if allowed && self.scopes.is_none() && self.sensitive {
            return Ok(());
        }
        Err(Error::new(Code::Forbidden, format!("`{what}` is for {who}, on a handle that reads the whole space"))
            .help("call it on the handle that `open` returned"))
    }

    /// Refuses a list of scopes unless the handle covers each.
    pub fn check_scopes(&self, path: &str, scopes: &[String]) -> Result<()> {
        names::check_scopes(path, scopes)?;
        scopes.iter().try_for_each(|scope| self.require(path, scope))
    }

    /// Refuses a scope that the handle does not cover.
    pub fn require(&self, path: &str, scope: &str) -> Result<()> {
        if self.covers(scope) {
            return Ok(());
        }
        let own = self.scopes.as_deref().unwrap_or_default().join(", ");
        Err(Error::new(Code::Forbidden, format!("the scope `{scope}` is outside this handle"))
            .at(path)
            .help(format!("this handle is bounded to: {own}")))
    }
}
