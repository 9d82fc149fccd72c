using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [(name = "main", worker = .worker), (name = "disk", disk = (path = ".", writable = true))],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
);

const worker :Workerd.Worker = (
  modules = [
    (name = "worker.js", esModule = embed "bundled/worker.js"),
    (name = "WASM_FILE", wasm = embed "bundled/WASM_FILE"),
  ],
  compatibilityDate = "2025-01-01",
  durableObjectNamespaces = [(className = "Keeper", uniqueKey = "keeper", enableSql = true)],
  durableObjectStorage = (localDisk = "disk"),
  bindings = [(name = "KEEPER", durableObjectNamespace = "Keeper")],
);
