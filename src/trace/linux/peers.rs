//! Whom the traced tree talks to. What a daemon outside it reads on its behalf cannot be seen.

use std::collections::HashSet;
use std::ffi::CString;
use std::net::{IpAddr, SocketAddr};

use bstr::ByteSlice;
use nix::libc;

use super::tracee::Tracee;

/// They look up users and hosts, or take logs, for every program, and read none of its files.
const SYSTEM_SERVICES: [&str; 7] = [
    "/run/nscd/",
    "/var/run/nscd/",
    "/run/systemd/",
    "/var/run/systemd/",
    "/var/lib/sss/",
    "/dev/log",
    "/run/avahi-daemon/",
];

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Address {
    Path(Vec<u8>),
    Abstract(Vec<u8>),
    Network(SocketAddr),
}

impl Address {
    /// From a `struct sockaddr`. `None` for a family that leads to no other program.
    pub fn parse(bytes: &[u8]) -> Option<Address> {
        let (family, rest) = bytes.split_first_chunk()?;
        let network = |host: IpAddr| {
            Some(Address::Network((host.to_canonical(), u16::from_be_bytes(*rest.first_chunk()?)).into()))
        };
        match (i32::from(u16::from_ne_bytes(*family)), rest) {
            (libc::AF_UNIX, [0, name @ ..]) => Some(Address::Abstract(name.into())),
            (libc::AF_UNIX, [_, ..]) => Some(Address::Path(rest.split_str("\0").next()?.into())),
            (libc::AF_INET, _) => network((*rest.get(2..)?.first_chunk::<4>()?).into()),
            (libc::AF_INET6, _) => network((*rest.get(6..)?.first_chunk::<16>()?).into()),
            _ => None,
        }
    }

    pub fn shown(&self) -> String {
        match self {
            Address::Path(path) => path.to_str_lossy().into_owned(),
            Address::Abstract(name) => format!("@{}", name.to_str_lossy().trim_end_matches('\0')),
            Address::Network(address) => address.to_string(),
        }
    }
}

/// The tree's own sockets that have no path.
#[derive(Default)]
pub struct OwnSockets {
    ports: HashSet<u16>,
    names: HashSet<Vec<u8>>,
}

impl OwnSockets {
    pub fn add(&mut self, address: &Address) {
        match address {
            Address::Network(address) => _ = self.ports.insert(address.port()),
            Address::Abstract(name) => _ = self.names.insert(name.clone()),
            Address::Path(_) => {}
        }
    }

    pub fn has(&self, address: &Address) -> bool {
        match address {
            Address::Network(to) => {
                (to.ip().is_loopback() || to.ip().is_unspecified()) && self.ports.contains(&to.port())
            }
            Address::Abstract(name) => self.names.contains(name),
            Address::Path(_) => false,
        }
    }
}

pub fn is_system_service(path: &[u8]) -> bool {
    SYSTEM_SERVICES.iter().any(|service| path.starts_with(service.as_bytes()))
}

/// The C library connects such a socket to every address of a host, only to learn which it can reach.
pub fn is_udp(tracee: Tracee, socket: i32) -> bool {
    let (mut protocol, path) = ([0u8; 16], CString::new(tracee.descriptor(socket)).unwrap_or_default());
    // SAFETY: the call writes at most the length that it is given.
    unsafe {
        libc::getxattr(
            path.as_ptr(),
            c"system.sockprotoname".as_ptr(),
            protocol.as_mut_ptr().cast(),
            protocol.len(),
        )
    };
    protocol.starts_with(b"UDP")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_of_ip_version_6_is_read_past_its_flow_label() {
        let family = (libc::AF_INET6 as u16).to_ne_bytes();
        let bytes =
            [&family[..], &[0, 80], &[9; 4], &std::net::Ipv6Addr::LOCALHOST.octets(), &[0; 4]].concat();
        assert_eq!(Address::parse(&bytes).unwrap().shown(), "[::1]:80");
    }

    #[test]
    fn only_the_systems_own_services_are_harmless() {
        assert_eq!(
            [&b"/run/avahi-daemon/socket"[..], b"/run/docker.sock"].map(is_system_service),
            [true, false]
        );
    }
}
